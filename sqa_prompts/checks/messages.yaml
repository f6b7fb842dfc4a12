# The message of each finding. It is shown to people, and to a model in its retry prompt.
forces:
  obligation: a requirement
  prohibition: a prohibition
  recommendation: a recommendation
  discouragement: advice against it
  permission: a permission
  exemption: that it is not required
  possibility: a possibility
findings:
  drift: 'The response states {said} ("{words}"), but the passage states {force} ("{modal}").'
  opening: '"{words}" states {said} in answer to this question, but the passage states {force} ("{modal}").'
  advice_lost: 'The response says "{words}" and leaves out that the passage states {force} ("{modal}").'
  unstated: 'The response does not say that the passage states {force} ("{modal}").'
  no_answer: The response gives no answer from the passages.
  missing_item: 'The response leaves "{source}" out of the list.'
  dropped_condition: 'The response leaves out the condition "{source}".'
  dropped_exception: 'The response leaves out the exception "{source}".'
  wrong_number: 'The response says "{words}", but the passage says "{source}".'
  turned: 'The response turns a limit round: it says "{words}", but the passage says "{source}".'
  unsupported: 'No provision supports "{words}".'
  force_on_fact: 'The response states {said} ("{words}"), but the passage states only a fact: "{source}".'
  contradicted: 'The response says "{words}", which contradicts "{source}".'
  denied: 'The response denies what the passage states: "{source}".'
  afterthought: 'The response adds "{words}", but the passage states {force} ("{modal}").'
  wrong_answer: 'The response answers "{words}", but the passage says "{source}".'
  wrong_actor: 'The response names "{words}", but the passage names "{source}".'
  wrong_order: 'The response puts "{words}" before "{source}", but the passage has it after.'
