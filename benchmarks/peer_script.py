"""What an analyst would write instead of `mlr-lab fit FILE`. A second argument names a variant."""

import sys

import pandas as pd

table, variant = pd.read_csv(sys.argv[1]), sys.argv[2:]
if variant == ["money"]:
    for name in table.select_dtypes("str"):
        table[name] = table[name].str.replace("$", "").str.replace(",", "").astype(float)
if variant == ["category"]:
    table = pd.get_dummies(table, drop_first=True, dtype=float)
y = table.pop("y")

if variant == ["lasso"]:
    from sklearn.linear_model import LassoCV

    print(LassoCV(cv=10).fit((table - table.mean()) / table.std(ddof=0), y).coef_)
else:
    import statsmodels.api as sm

    print(sm.OLS(y, sm.add_constant(table)).fit().summary())
