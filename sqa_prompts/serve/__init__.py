"""`sqa serve`: a web site where people ask about the rules, and where their owner reviews answers.

From the bottom up:

- `database`, `people`: the SQLite file, and who is asking.
- `shelf`, `catalogue`, `library`: which documents apply to whom, their files, and their indexes.
- `turns`, `approvals`, `threshold`, `exports`: what was asked and told, and the owner's review.
- `desk`: the queue of questions, and the steps from a message to what the person is told.
- `sign_in`, `gate`: who a request is from, and which requests are refused.
- `pages`, `owner_documents`, `owner_review`, `api`: the routes. `app` puts them together.
"""
