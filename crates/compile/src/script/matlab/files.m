% Turns texts like 'geo: text' into the names and the types of a cube's columns.
function [names, types, headings] = column_types(dimensions, headings)
    if nargin < 1
        dimensions = {};
    end
    if ~any(strncmp(dimensions, 'value: ', 7))
        dimensions{end + 1} = 'value: number';
    end
    names = regexprep(dimensions, ':.*', '');
    types = regexprep(dimensions, '.*: ', '');
    if nargin < 2
        headings = names;
    end
end

% In a file, an apostrophe keeps a spreadsheet from running a key as a formula.
function pattern = formula_start()
    pattern = '(''*(?:[=@\t\r].|[-+](?![0-9]*[.]?[0-9]*$)))';
end

% The cells of a CSV file, with a column for each of its rows.
function cells = read_cells(file)
    handle = fopen(file, 'r');
    if handle < 0
        error('cannot read %s', file);
    end
    text = native2unicode(fread(handle, [1, Inf], '*uint8'), 'UTF-8');
    fclose(handle);
    text = [regexprep(text, ['^', native2unicode(uint8([239, 187, 191]), 'UTF-8'), '|[\r\n]+$'], ''), newline];
    is_bare = ~mod(cumsum(text == '"'), 2);
    ends = find(is_bare & (text == ',' | text == newline));
    ends_row = text(ends) == newline;
    width = find(ends_row, 1);
    if ~is_bare(end) || ~isequal(find(ends_row), width:width:numel(ends))
        error('the rows of %s differ in length', file);
    end
    cells = regexprep(mat2cell(text, 1, diff([0, ends])), '^"|"?(,|\r?\n)$(?!\n)', '');
    cells = reshape(regexprep(cells, '""', '"'), width, []);
end

function cube = read_cube(file, varargin)
    [names, types, headings] = column_types(varargin{:});
    cells = regexprep(read_cells(file), ['^''', formula_start()], '$1');
    for k = 1:numel(names)
        place = find(strcmp(cells(:, 1), headings{k}), 1);
        if isempty(place)
            error('%s has no column %s', file, headings{k});
        end
        texts = cells(place, 2:end)';
        if strcmp(types{k}, 'text')
            column = texts;
        elseif any(strcmp(types{k}, {'number', 'int'})) || isempty(texts)
            column = reshape(str2double(texts), [], 1);
        else
            column = period(texts);
        end
        is_valid = strcmp(types{k}, 'text');
        if strcmp(types{k}, 'number')
            is_valid = ~cellfun('isempty', regexp(strcat(texts, ';'), '^(NA|[-+]?\d*\.?\d+([eE][-+]?\d+)?)?;$', 'once'));
        elseif ~is_valid
            is_valid = strcmp(spelled(column, types{k}), texts);
        end
        bad = find(~is_valid, 1);
        if ~isempty(bad)
            error('%s, row %d: cannot read %s as %s', file, bad + 1, texts{bad}, types{k});
        end
        cube.(names{k}) = column;
    end
    if strcmp(types{end}, 'number')
        cube = with_values(cube, cube.value);
    end
    if ~all(firsts_of(group_numbers(columns_of(cube, key_names(cube)), numel(cube.value))))
        error('%s repeats a key', file);
    end
end

function write_cube(cube, file, varargin)
    [names, types, headings] = column_types(varargin{:});
    [~, rows] = sort(group_numbers(columns_of(cube, names), numel(cube.value)));
    cells = cell(numel(names), 1 + numel(rows));
    for k = 1:numel(names)
        cells(k, :) = [headings(k); spelled(cube.(names{k})(rows, :), types{k})];
        is_text = [true, repmat(strcmp(types{k}, 'text'), 1, numel(rows))];
        cells(k, is_text) = regexprep(cells(k, is_text), ['^', formula_start()], '''$1');
    end
    cells = regexprep(strrep(cells, '"', '""'), '^(.*[",;\t\r\n].*)$', '"$1"');
    marks = repmat({','}, size(cells));
    marks(end, :) = {newline};
    pieces = [cells(:), marks(:)]';
    [~, ~] = mkdir(fileparts(file));
    handle = fopen(file, 'w');
    fwrite(handle, unicode2native([pieces{:}], 'UTF-8'));
    fclose(handle);
end
