"""One series by months, in the ways that tables write them. Its second quarter holds 15, and its first 6."""

import pandas as pd

_MONTHS = pd.date_range("2019-01-01", periods=9, freq="MS")
_COLUMNS = {
    "digits": {"reported": _MONTHS.strftime("%Y%m").astype(int)},
    "month_labels": {"reported": _MONTHS.strftime("%YM%m")},
    "quarter_labels": {"date": [f"2019-Q{quarter}" for quarter in _MONTHS.quarter]},
    "month_numbers": {"year": 2019, "month": _MONTHS.month.astype(int)},
    "month_names": {"year": 2019, "month": _MONTHS.strftime("%B")},
    "quarters": {"year": 2019, "quarter": [f"Q{quarter}" for quarter in _MONTHS.quarter]},
    "days": {"year": 2019, "month": _MONTHS.month.astype(int), "day": [1, *_MONTHS.days_in_month[1:]]},
}
LAYOUTS = {name: pd.DataFrame(columns | {"visits": range(1, 10)}) for name, columns in _COLUMNS.items()}
