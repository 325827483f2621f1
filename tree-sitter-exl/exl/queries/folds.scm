[(assignment) (declaration) (definition) (assertion) (test) (comment)] @fold
