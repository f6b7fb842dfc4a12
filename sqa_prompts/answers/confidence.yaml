# For each model that has been calibrated, by the last part of its name in lower case.
# `python benchmarks/answers.py --fit` prints these values.
#   slope, intercept  Platt scaling of the model's probability for its Yes or No
#   cannot_read       languages in which it finds no answer where there is one
smollm3-3b: {slope: 0.77, intercept: -0.03, cannot_read: ["no"]}
