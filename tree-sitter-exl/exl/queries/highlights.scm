; Later patterns win.
[(identifier) (quoted_name)] @variable
(number) @number
(string) @string
(comment) @comment
(documentation) @comment.documentation

["cube" "mapping" "param" "output" "assert" "warn" "test" "from" "where" "combine" "with"] @keyword
["group" "by" "except" "complete" "within" "for" "as"] @keyword
"def" @keyword.function
["if" "then" "else"] @keyword.conditional
["and" "or" "not" "in"] @keyword.operator
[":=" "->" "=" "<>" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "^" ".."] @operator
["(" ")"] @punctuation.bracket
["," ":" ";"] @punctuation.delimiter

(call function: (_) @function.call)
(combine_clause aggregate: (identifier) @function.call)
(definition name: (_) @function)
(definition parameter: (_) @variable.parameter)
(declaration kind: "mapping" name: (_) @function)
(parameter name: (_) @constant)
(parameter type: (_) @type.builtin)
(key name: (_) @property)
(key type: (_) @type.builtin)
(measure name: (_) @property)
(option name: (_) @property)
(argument alias: (_) @property)
(assertion name: (_) @label)
(test name: (_) @label)
(source path: (string) @string.special.path)
(source name: (identifier) @keyword argument: (_))
((key column: (identifier) @keyword) (#eq? @keyword "columns"))
