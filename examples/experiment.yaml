# sqa run examples/experiment.yaml --out runs/example
# Every key is described in docs/experiments.md.
dataset: rulebook:dev # or your own file
rows: 8

endpoints:
  small:
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    # base_url: http://127.0.0.1:8000/v1

methods:
  - M((Pssg),(R_Ans,R_Conf))
  - M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf))

decodings:
  plain:
    temperature: 0
    constrained: true
  guarded:
    temperature: 0
    constrained: true
    guard: true

metrics: [correct, check, keyword, bleu, rouge_l]

# Exits 1 if a guarded arm keeps the rule's force in too few answers.
gate:
  - metric: check
    at_least: 0.9
    decoding: guarded
