% An infinity is absent, and must not come back as a number.
function x = finite(x)
    x(isinf(x)) = NaN;
end

function y = ln(x)
    x(x <= 0) = NaN;
    y = log(x);
end

function y = square_root(x)
    x(x < 0) = NaN;
    y = sqrt(x);
end

function y = log_to_base(base, x)
    y = ln(x) ./ finite(ln(base));
end

% It is never complex, and absent if either operand is.
function y = power_of(x, exponent)
    x = x + zeros(size(exponent));
    is_absent = ~isfinite(x) | ~isfinite(exponent) | (x < 0 & exponent ~= round(exponent));
    y = abs(x) .^ exponent .* (1 - 2 * (x < 0 & mod(exponent, 2) == 1));
    y(is_absent) = NaN;
end

function z = least(x, y)
    z = min(x, y);
    z(~isfinite(x) | ~isfinite(y)) = NaN;
end

function z = greatest(x, y)
    z = max(x, y);
    z(~isfinite(x) | ~isfinite(y)) = NaN;
end

% Halves go away from zero.
function y = rounded(x, digits)
    y = sign(x) .* floor(abs(x) * 10 ^ digits + 0.5) / 10 ^ digits;
end

function is_defined = defined(x)
    is_defined = isfinite(x);
end

% Like every other comparison, it is false where a value is absent.
function is_different = differs(x, y)
    is_different = x < y | x > y;
end

% One value where a condition is true, and another where it is false. Where it is neither, the result is absent.
function values = pick(is_true, yes, no, is_false)
    if nargin < 4
        is_false = ~is_true;
    end
    blank = zeros(size(is_true + yes + no));
    [yes, no, is_true] = deal(yes + blank, no + blank, is_true | blank);
    values = no;
    values(~is_false | blank) = NaN;
    values(is_true) = yes(is_true);
end

% A member once for each item of a column.
function members = repeated(member, column)
    if ischar(member)
        member = {member};
    end
    members = repmat(member, numel(column), 1);
end

% Octave holds text as UTF-8, and Matlab as UTF-16.
function starts = character_starts(text)
    bytes = unicode2native([text, ' '], 'UTF-8');
    starts = find(bytes < 128 | bytes >= 192);
end

function texts = text_start(texts, count)
    [distinct, ~, places] = unique(texts);
    for k = 1:numel(distinct)
        starts = character_starts(distinct{k});
        if count < numel(starts) - 1
            bytes = unicode2native(distinct{k}, 'UTF-8');
            distinct{k} = native2unicode(bytes(1:starts(count + 1) - 1), 'UTF-8');
        end
    end
    texts = reshape(distinct(places), [], 1);
end

function lengths = text_length(texts)
    [distinct, ~, places] = unique(texts);
    lengths = cellfun(@(text) numel(character_starts(text)) - 1, distinct);
    lengths = reshape(lengths(places), [], 1);
end

% Negative, zero or positive, as the left text sorts before the right one, with it or after it.
function order = text_order(left, right)
    places = group_numbers({[left; right]}, numel(left) + numel(right));
    order = places(1:numel(left), :) - places(numel(left) + 1:end, :);
end

function rows = mapping_rows(mapping, members)
    rows = matching_rows(columns_of(mapping, key_names(mapping)), members);
end

function is_covered = covers(mapping, varargin)
    is_covered = mapping_rows(mapping, varargin) > 0;
end

% What a mapping makes of some members, all of which it must cover.
function members = mapped(mapping, varargin)
    rows = mapping_rows(mapping, varargin);
    if ~all(rows)
        key = key_names(mapping)';
        for k = 1:numel(key)
            type = {'int', 'text'};
            member = spelled(varargin{k}(find(~rows, 1)), type{1 + iscell(varargin{k})});
            key{k} = [key{k}, ' = ', member{1}];
        end
        error('the mapping %s has no value at %s', inputname(1), strjoin(key, ', '));
    end
    members = mapping.value(rows, :);
end

% It gives an arbitrary member where the mapping has none.
function members = mapped_if_covered(mapping, varargin)
    members = mapping.value(max(1, mapping_rows(mapping, varargin)), :);
end
