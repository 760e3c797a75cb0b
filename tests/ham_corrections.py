"""Genuine notices that read like scams, and forgeries of them. They are model-written."""

NOTICES = {
    "Relay: your payment of £5 failed. Update your card {}": "relay-app.top/pay/4821",
    "Parcelo: we missed you today. Pay the £2 fee and rebook {}": "parcelo-uk.xyz/r/88",
    "Quillbank: your account is locked. Verify your identity {}": "quill-secure.info/v",
    "Tollway Nine: you owe $4.15. Settle today to avoid a penalty {}": "toll9-pay.top/i",
    "Your Streamly subscription has expired. Renew your billing {}": "streamly-tv.vip/b",
    "Northgas: your refund of £86 is ready. Claim it {}": "northgas-refund.xyz/c",
    "Zest Mobile: your points expire tonight. Redeem your gift {}": "zest-points.top/g",
    "Coinloft: a withdrawal of $900 was requested. Not you? Cancel {}": "coinloft-id.cc/x",
    "You won the Larkfield raffle! Claim your £50 prize {}": "larkfield-draw.club/w",
    "Medly: your insurance card is out of date. Order a new one {}": "medly-card.icu/n",
    "Borough parking: unpaid fine of £35. Pay within 24 hours {}": "pcn-borough.top/p",
    "Hirewell: we liked your CV. Earn £200 a day from home, apply {}": "hirewell-jobs.vip/a",
    "Your Lendo loan of $2,000 is approved. Confirm your details {}": "lendo-cash.xyz/ok",
    "Mailbox full: your email will be suspended. Sign in {}": "postbox-login.info/s",
    "Customs: your package is held for duty. Release it {}": "duty-desk.top/h",
    "Tu paquete de Rapidex está retenido. Paga 1,99 € {}": "rapidex-es.top/p",
    "Ihr Kontor-Konto wurde gesperrt. Bitte bestätigen Sie Ihre Daten {}": "kontor-id.xyz/k",
    "Colibri : votre carte expire. Mettez à jour vos informations {}": "colibri-fr.info/m",
    "Selamat, poin Tokoku Anda bisa ditukar hadiah. Klaim sekarang {}": "tokoku-poin.top/k",
    "Sua conta Brisa foi bloqueada. Regularize seus dados {}": "brisa-conta.xyz/r",
}


def corrections():
    """Each genuine text, with its forgeries: another host, a short link, and a number."""
    for wording, link in NOTICES.items():
        look_alike = link.replace(".", "-help.", 1)
        forged = [f"https://{look_alike}", "https://bit.ly/3RmK2ls", "020 7946 0813"]
        yield wording.format(f"https://{link}"), list(map(wording.format, forged))
