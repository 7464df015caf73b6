"""The words that invoices use. Patterns match folded text: lower case, without accents."""

import re

from core.desks.ap.case import Kind


def _words(pattern: str) -> re.Pattern[str]:
    """A space in a pattern also stands for a hyphen, a full stop, or nothing."""
    return re.compile(rf"(?<![a-z])(?:{pattern.replace(' ', '[-. ]{0,3}')})(?:(?<![a-z])|(?![a-z]))")


_NO = r"(?:number|nummer|numero|num|nbr|no|nr|n\s?°|id|#)"
_CREDIT = r"credit (?:note|memo|nota|factuur|invoice)|gutschrifts?|rechnungskorrektur|stornorechnung|avoir"
_DOCUMENT = rf"(?:{_CREDIT}|invoice|rechnungs?|facture|factuur|fa[ck]tura|fattura)"
_ORDER = r"(?:purchase order|p o|order|bestell(?:ung)?|auftrags?|(?:bon de )?commande|inkoop order|bestel(?:ling)?)"

DOCUMENT = _words(_DOCUMENT)
NUMBERED = re.compile(f"{_NO}$")
# The first that fits a cell names it.
TITLES: dict[Kind, re.Pattern[str]] = {
    "pro_forma": _words(r"(?:facture )?pro forma(?: invoice| rechnung| factuur)?"),
    "credit_note": _words(rf"(?:facture d')?(?:{_CREDIT})|note de credit"),
    "statement": _words(r"(?:account )?statement(?: of account)?|kontoauszug|releve de compte"),
    "receipt": _words(r"(?:payment |sales )?receipt|quittung|kassenbon|recu|kwitantie"),
    "other": _words(r"quot(?:e|ation)|estimate|angebot|devis|offerte|delivery note|lieferschein|reminder|mahnung"),
    "invoice": _words(r"(?:tax |vat |sales |commercial )?(?:invoice|rechnung|facture|factuur|fa[ck]tura|fattura)"),
}

# Each list runs from the surest label to the weakest.
NUMBER = [
    _words(rf"^(?:{_CREDIT})(?: {_NO})?|^{_NO} (?:de l'|d')avoir"),  # a credit note also names the invoice it credits
    _words(rf"^(?:tax )?(?:{_DOCUMENT}|inv|bill|beleg|document|rech|re) {_NO}|^{_NO} (?:de (?:la )?|d')?{_DOCUMENT}"),
    _words(rf"^(?:tax |vat |sales |commercial )?{_DOCUMENT}(?: ref(?:erence)?)?"),
    _words(rf"(?:{_DOCUMENT}|beleg) {_NO}|{_NO} (?:de (?:la )?|d')?{_DOCUMENT}"),
    _words(rf"^{_NO}|^(?:receipt|statement)(?: #)? {_NO}|^ref(?:erence|erencia)?(?=\s*[.:#])"),
]
ANY_NUMBER = _words(rf"^(?!customer|account|vat|tax|phone|tel)[a-z]+\s{_NO}")
SURE_NUMBERS = 3  # of those, the labels that name the document itself
DATE = [
    _words(
        rf"(?:{_DOCUMENT}|issue|bill(?:ing)?|document|beleg|ausstellungs) (?:date|datum)|date of (?:issue|invoice)"
        r"|date (?:de (?:la )?|d')?(?:facture|facturation|emission|avoir)|date issued|^(?:issued|created)(?: on)?"
        r"|emise? le|tax (?:point|date)"
    ),
    _words(r"^(?:date(?: paid)?|dated|datum|fecha|data)"),
    _words(rf"^{_DOCUMENT}(?!.*{_ORDER}).{{0,40}}?\s(?:vom|du|van|dated|of|(?<!due\s)date|datum)|^vom$"),
    _words(r"^(?!.*(?:echeance|livr|pay|regl|avant))[a-z\s-]{3,25}(?:,\s(?:den|le)|\sle)"),  # after the name of a town
]
DUE = _words(
    r"due (?:date|on|by)|(?:payment|date) due|^due|pay(?:able)? by|fallig(?:keit|keitsdatum| am| bis)?"
    r"|zahlbar bis(?: zum)?|zahlungsziel|(?:date d')?echeance|date limite(?: de (?:paiement|reglement))?"
    r"|verval (?:datum|dag)|(?:te )?betalen voor"
)
TERMS = re.compile(
    r"(?:terms?|within|due in|zahlungsziel|zahlungsbedingung(?:en)?|innerhalb|binnen|termijn|conditions?|paiement"
    r"|reglement|sous|payable|\bnet)\b[^\d%]{0,25}(\d{1,3}) ?(?:days|tagen?|jours|dagen)\b"
    r"|\bnet ?(\d{1,3})\b(?![.,]\d| ?%)|(\d{1,3}) (?:days|tagen?|jours|dagen) net"
)
TERMS_LABEL = _words(r"^(?:(?:payment )?terms|zahlungsziel|conditions(?: de [a-z]+)?|betalingstermijn)")
DISCOUNT = _words(r"skonto|discount|escompte|korting|rabatt|nachlass|remise")
ORDER = [
    _words(
        rf"(?:purchase order|customer po|(?:your|ihre|votre|uw) {_ORDER}|bestell(?:ung)?|bon de commande|inkoop order)"
        rf"(?: {_NO}| ref(?:erence)?)?|p o (?:{_NO}|ref(?:erence)?)|^p\.?o(?=[\s.:]|$)"
    ),
    _words(rf"^(?!po[-/\d]){_ORDER}(?: {_NO}| ref(?:erence)?)?|(?:{_NO}|ref(?:erence)?) (?:de )?(?:bon de )?commande"),
]
BARE_ORDER = re.compile(r"\bPO[-/]?\d(?:[\w/-]*\w)?")
FOREIGN = _words(r"rechnung\w*|gutschrift\w*|facture|avoir|factuur\w*|creditnota")
ENGLISH = _words(r"invoice|credit note")

SELLER = _words(
    r"^(?:(?:bill |invoice )?from|seller|supplier|vendor|sold by|issued by|verkaufer|lieferant"
    r"|rechnungs(?:er|aus)?steller|absender|fournisseur|vendeur|emetteur|leverancier|verkoper|afzender)"
    r"(?=\s*(?::|$))"
)
BUYER = _words(
    r"^(?:(?:bill(?:ed)?|ship(?:ped)?|sold|invoiced?|deliver(?:ed)?|issued) to"
    r"|(?:billing|shipping|delivery|invoice) address|(?:rechnungs|liefer) (?:adresse|anschrift|empfanger)"
    r"|(?:facturer?|livrer?|adresse) a|adresse de (?:facturation|livraison)|(?:factuur|aflever|verzend) adres"
    r"|factuur aan|(?:to|customer|client|buyer|an|kunde|kaufer|empfanger|destinataire|acheteur|aan|klant)"
    r"(?=\s*(?::|$)))"
)
HOLDER = _words(r"(?:account (?:holder|name)|kontoinhaber|titulaire(?: du compte)?|t n v)(?=\s*:)|payable to")
BILLED = _words(
    r"^(?:(?:bill(?:ed)?|sold|invoiced?|issued) to|rechnungs empfanger|facturer? a|factuur aan"
    r"|(?:customer|client|buyer|kunde|kaufer|acheteur|klant)(?=\s*:))"
)
NAME = _words(r"^(?:name|firma|company|nom|societe|naam)(?=\s*:)")
LEGAL_FORM = re.compile(
    r"\s(?:(?i:GmbH)(?: & Co\.?(?: KG)?)?|AG|KG|OHG|UG|GbR|e\.K\.|SE"
    r"|(?i:Ltd|Limited|LLC|LLP|Inc|Corp|Corporation|PLC)|Co"
    r"|S\.?A\.?R\.?L|S\.?A\.?S\.?U?|S\.?A|EURL|SPRL|SRL|B\.?V|N\.?V|[bn]\.v|BVBA|V\.?O\.?F)\.?(?![\w-])"
)
REGISTRATION = _words(r"vat|ust|tva|btw|kvk|siret|siren|rcs|hrb|iban|tel|telefon|phone|www|abn|ein|gstin")
NOT_A_NAME = _words(
    rf"{_DOCUMENT}\w*|receipt|page|seite|pagina|date|datum|total|original|copy|kopie|duplicata|paid|thank\w*"
    rf"|{_NO}|terms|attn|t a v|dear|geehrte\w*|iban|bic|description|{_ORDER}"
)
OWN_ACCOUNT = _words(r"your (?:account|iban)|ihre[mrs]? (?:konto|iban)|votre (?:compte|iban)|uw (?:rekening|iban)")

_TAX = (
    r"(?:vat|tax(?:es)?|gst|hst|pst|qst|[csi]gst|mwst|ust|umsatzsteuer|mehrwertsteuer|steuer|t v a|btw|iva|impuestos?)"
)
_BEFORE_TAX = rf"(?:(?:ex(?:cl(?:\.|uding|usive|usief)?)?|exkl|before|without|ohne|hors|net of|zonder) {_TAX}|h t)"
_WITH_TAX = rf"(?:(?:inc(?:l(?:\.|uding|usive|usief)?)?|inkl(?:usive)?|with) (?:\d[\d.,]* % )?{_TAX}|t t c)"
_BASIS = rf"(?: \(?(?:{_BEFORE_TAX}|{_WITH_TAX}|net(?:to)?|brutto)\)?)?"

# In both tables, the first pattern that fits a text names it.
COLUMNS = {
    "other": _words(
        rf"unit|einheit|unite|eenheid|pos(?:ition)?|date|datum"
        rf"|{_TAX} (?:amount|betrag|bedrag)|montant tva|disc(?:ount)?|rabatt|remise|korting"
    ),
    "price": _words(
        rf"(?:unit (?:price|cost|rate)|(?:price|prijs|preis) (?:per |pro |je |/ )[a-z]+|(?:einzel|stuck|e|netto) preis"
        rf"|net price|prix unit(?:aire)?|p u|(?:stuks?|eenheids) prijs|price each){_BASIS}"
    ),
    "amount": _words(
        r"(?:(?:line|net|total) (?:total|amount|price)|amount|sub tota+l|tota+l(?: prijs| bedrag)?|ext(?:ended)? price"
        rf"|gesamt(?: preis| betrag)?|g preis|(?:netto )?betrag|summe|prix total|montant|bedrag|value){_BASIS}"
    ),
    "rate": _words(rf"(?:taux )?{_TAX}(?: rate| satz| tarief)?"),
    "plain price": _words(rf"(?:price|rate|cost|preis|prix|tarif|prijs|tarief){_BASIS}"),
    "net": _words(r"net(?:to)?"),
    "quantity": _words(
        r"quantity|qty|hours|hrs|days|menge|anzahl|anz|stunden|quantite|qte|heures|aantal|hoeveelheid|uren"
    ),
    "item": _words(
        rf"(?:item|part|product|art(?:ikel)?|article) (?:{_NO}|code)|sku|(?:code|ref(?:erence)?)(?: article)?"
    ),
    "description": _words(
        r"(?:item |product )?description|details|particulars|(?:artikel|leistungs)?(?:bezeichnung|beschreibung)"
        r"|designation|libelle|omschrijving|beschrijving"
    ),
    "name": _words(r"items?|products?|services?|activity|artikel|leistung(?:en)?|articles?|produits?|prestations?"),
}
TOTALS = {
    "earlier": _words(
        r"(?:previous|prior|last|opening|past due|overdue) (?:[a-z]+ )?(?:balance|amount|bill|due)|^past due|arrears"
        r"|balance (?:brought )?forward|saldo vortrag|ancien solde|solde (?:anterieur|precedent)|vorig saldo"
    ),
    "carried": _words(r"(?:carried|brought) (?:forward|over)|ubertrag|a reporter|^report$|over te dragen"),
    "due": _words(
        r"(?:amount|balance|total) (?:due|payable|to pay|outstanding)|^balance|^to pay|zahl betrag|zu zahlen\w*"
        r"|offener betrag|restbetrag|falliger betrag|a payer|a regler|(?:solde|montant|total) du|te (?:betalen|voldoen)"
    ),
    "paid": _words(r"paid|payments?|deposit|bezahlt|anzahlung|acomptes?|deja|betaald|aanbetaling"),
    "net": _words(
        rf"{_BEFORE_TAX}|net (?:total|amount|value)|total net|^net|netto(?: betrag| summe| bedrag)?"
        r"|(?:gesamt|summe)netto|basisbetrag|untaxed amount|taxable(?: amount| value)?|grondslag"
    ),
    "gross": _words(
        rf"(?:\w*tota+l\w*|\w*betrag|\w*summe|\w*bedrag|amount|montant) \(?{_WITH_TAX}|t t c|(?:grand|invoice) total"
        r"|brutto(?: betrag| summe)?|(?:rechnungs|end|gutschrifts?) (?:betrag|summe)|factuur (?:totaal|bedrag)|^gross"
    ),
    "tax": _words(rf"{_TAX}(?: betrag| bedrag)?(?! (?:{_NO}|reg|ident|idnr))"),
    "subtotal": _words(r"sub tota+l|zwischensumme|sous total|warenwert|positionssumme"),
    "total": _words(r"^(?:tota+l(?: bedrag)?|gesamt(?: betrag| summe| preis)?|summe|montant total|credit total)"),
}
INCLUDED_PART = _words(r"^(?:incl|including|includes|of which|inkl|davon|dont|waarvan|inclusief)")
