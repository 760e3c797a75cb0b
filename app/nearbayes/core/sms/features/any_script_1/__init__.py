"""The features `any-script-1`: hashed words, pairs and links, with kinds by language. Frozen.

A text is folded (folding), closed up (spacing) and relieved of its links (links, sites). The rest
is cut into tokens (hashing). `terms` joins those steps, and `scoring` weighs what they yield.
"""

from nearbayes.core.sms.features.any_script_1.scoring import LanguageTables

NAME = "any-script-1"
scorer = LanguageTables
