[(body) (query) (columns) (case) (comment)] @fold
