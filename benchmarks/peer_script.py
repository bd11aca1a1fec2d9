"""What an analyst would write instead of `mlr-lab fit FILE`."""

import sys

import pandas as pd
import statsmodels.api as sm

table = pd.read_csv(sys.argv[1])
print(sm.OLS(table.pop("y"), sm.add_constant(table)).fit().summary())
