version: 1
obligation: [shall|must, on the hook to]
none: [must stock]
