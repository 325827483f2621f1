[(attribute) (where) (arguments) (comment)] @fold
