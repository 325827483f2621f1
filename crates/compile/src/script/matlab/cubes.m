% A struct of columns, from pairs of a name and its items.
function table = table_of(varargin)
    table = struct();
    for k = 1:2:numel(varargin)
        table.(varargin{k}) = reshape(varargin{k + 1}, [], 1);
    end
end

% A cube without dimensions.
function cube = constant(number)
    cube = with_values(struct('value', 0), number);
end

% The names of the columns that hold a cube's keys.
function names = key_names(cube)
    names = fieldnames(cube);
    names = names(~strcmp(names, 'value') & ~strcmp(names, 'value2'));
end

function columns = columns_of(table, names)
    columns = cellfun(@(name) table.(name), names(:)', 'UniformOutput', false);
end

function cube = rows_of(cube, rows)
    for name = fieldnames(cube)'
        cube.(name{1}) = cube.(name{1})(rows, :);
    end
end

% The tuples at which the condition is true.
function cube = keep(cube, condition)
    if ~all(condition)
        cube = rows_of(cube, condition & true(size(cube.value)));
    end
end

% The keys of a cube, with other values. A value that is not finite is absent, and has no row.
function cube = with_values(cube, values)
    cube.value = values + zeros(size(cube.value));
    cube = keep(cube, isfinite(cube.value));
end

% Numbers the distinct rows of some columns from 1, in their order.
function numbers = group_numbers(columns, count)
    numbers = ones(count, 1);
    for k = 1:numel(columns) * (count > 0)
        [~, ~, codes] = unique(columns{k});
        [~, ~, numbers] = unique((numbers(:) - 1) * max(codes) + codes(:));
    end
    numbers = numbers(:);
end

% For each row of the wanted columns, an equal row of the known ones, or 0.
function rows = matching_rows(known, wanted)
    count = numel(known{1});
    if isequal(known, wanted) && count > 0
        rows = (1:count)';
        return
    end
    numbers = group_numbers(cellfun(@vertcat, known, wanted, 'UniformOutput', false), count + numel(wanted{1}));
    row_of_number = zeros(size(numbers));
    row_of_number(numbers(1:count)) = 1:count;
    rows = row_of_number(numbers(count + 1:end, :), :);
end

% The values of a cube at the keys of another table.
function values = at(cube, table, default)
    if nargin < 3
        default = NaN;
    end
    names = key_names(cube);
    if isempty(names)
        rows = repmat(numel(cube.value), size(table.value));
    else
        rows = matching_rows(columns_of(cube, names), columns_of(table, names));
    end
    choices = [default; cube.value];
    values = choices(rows + 1, :);
end

% The first row of each group.
function is_first = firsts_of(numbers)
    is_first = false(size(numbers));
    [~, rows] = unique(numbers, 'first');
    is_first(rows) = true;
end

% Every key of any cube, with the value of the first that has it.
function cube = coalesce(varargin)
    for name = fieldnames(varargin{1})'
        parts = cellfun(@(part) part.(name{1}), varargin, 'UniformOutput', false);
        cube.(name{1}) = vertcat(parts{:});
    end
    cube = keep(cube, firsts_of(group_numbers(columns_of(cube, key_names(cube)), numel(cube.value))));
end

function cube = slice_at(cube, dimension, member)
    if ischar(member)
        cube = keep(cube, strcmp(cube.(dimension), member));
    else
        cube = keep(cube, cube.(dimension) == member);
    end
    cube = rmfield(cube, dimension);
end

function cube = extended(cube, dimension, member)
    cube.(dimension) = repeated(member, cube.value);
end

function result = renamed(cube, old, new)
    result = rmfield(cube, old);
    for k = 1:numel(old)
        result.(new{k}) = cube.(old{k});
    end
end

function cube = shifted(cube, dimension, steps)
    cube.(dimension) = cube.(dimension) + steps;
end

% The result, provided that it has every key of the leftmost cube.
function result = strict(result, leftmost, statement, varargin)
    kept = rmfield(result, setdiff(key_names(result), key_names(leftmost)));
    lost = keep(leftmost, isnan(at(coalesce(kept), leftmost)));
    if ~isempty(lost.value)
        error('strict in %s loses a key%s', statement, first_key(lost, varargin{:}));
    end
end

% Why an assertion fails at the keys of a cube, or nothing if it holds.
function reason = breach(name, cube, holds, varargin)
    offenders = keep(cube, ~holds);
    reason = '';
    if isempty(cube.value)
        reason = ['the assertion ', name, ' has no key to check'];
    elseif ~isempty(offenders.value)
        reason = ['the assertion ', name, ' fails', first_key(offenders, varargin{:})];
    end
end

function assert_that(varargin)
    reason = breach(varargin{:});
    if ~isempty(reason)
        error('%s', reason);
    end
end

function warn_unless(varargin)
    reason = breach(varargin{:});
    if ~isempty(reason)
        warning('%s', reason);
    end
end

function text = first_key(cube, varargin)
    [names, types] = column_types(varargin{:});
    text = '';
    before = ' at ';
    for k = 1:numel(names) - 1
        member = spelled(cube.(names{k})(1), types{k});
        text = [text, before, names{k}, ' = ', member{1}];
        before = ', ';
    end
end
