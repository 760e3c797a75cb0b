"""The rows that hold a host: one blocked host condemns a message, and all must be trusted."""

from nearbayes.core.sms.corrections import Row
from nearbayes.core.sms.corrections.contacts import dotted_names, hosts_of, other_hosts
from nearbayes.core.sms.corrections.reading import Message
from nearbayes.core.sms.features.any_script_1.folding import fold
from nearbayes.core.sms.features.any_script_1.sites import Sites


class HostRows:
    def __init__(self, rows: list[Row], sites: Sites) -> None:
        self._rows, self._sites = {row.value: row for row in rows}, sites
        # Never to decide by: blocking a look-alike must not block the host that it mimics.
        self._folded = {fold(host).lower(): row for host, row in self._rows.items()}

    def may_cover(self, message: Message) -> bool:
        """A quick look, which spares most messages `covering`."""
        if not self._folded:
            return False
        for link in message.links:
            if _nearest(link.host, self._folded):
                return True
        return any(_nearest(name, self._folded) for name in dotted_names(message))

    def covering(self, message: Message) -> Row | None:
        hosts = [*hosts_of(message), *other_hosts(message, self._sites)]
        disguised = [link.host for link in message.links if link.host not in hosts]
        rows = [_nearest(host, self._rows) for host in hosts + disguised]
        for row in rows:
            if row and row.is_spam:
                return row
        return rows[0] if message.links and all(rows[: len(hosts)]) else None


def _nearest(host: str, rows: dict[str, Row]) -> Row | None:
    """The host's own row, or else its nearest parent's."""
    while host and host not in rows:
        host = host.partition(".")[2]
    return rows.get(host)
