% An aggregate of whole columns, which is absent if they are empty.
function cube = overall(aggregate, varargin)
    cube = constant(NaN);
    if ~isempty(varargin{1})
        cube = constant(aggregate(varargin{:}));
    end
end

% An aggregate of one or two columns, for each distinct row of the table of groups.
function cube = grouped(groups, aggregate, x, y)
    numbers = group_numbers(struct2cell(groups), numel(x));
    groups.value = zeros(size(x));
    [~, firsts] = unique(numbers);
    cube = rows_of(groups, firsts(:));
    if isempty(x)
        return
    elseif nargin < 4
        cube = with_values(cube, accumarray(numbers, x, [], aggregate));
    else
        cube = with_values(cube, accumarray(numbers, (1:numel(x))', [], @(rows) aggregate(x(rows), y(rows))));
    end
end

% The keys of a cube at which both columns have a number. The second is called value2.
function cube = paired(cube, values, values2)
    cube.value2 = values2 + zeros(size(cube.value));
    cube = with_values(cube, values);
    cube = keep(cube, isfinite(cube.value2));
end

% It interpolates between the two nearest values, as R does by default.
function y = quantile_at(x, probability)
    x = sort(x);
    place = 1 + (numel(x) - 1) * probability;
    [below, above, share] = deal(x(floor(place)), x(ceil(place)), mod((numel(x) - 1) * probability, 1));
    y = below;
    if above ~= below
        y = (1 - share) * below + share * above;
    end
end

function y = earliest(x, time)
    y = x(time == min(time));
end

function y = latest(x, time)
    y = x(time == max(time));
end

function y = weighted_mean(x, weights)
    y = sum(x .* weights) / sum(weights);
end

% Measured from the first value, so that equal values have no spread at all.
function d = deviations(x)
    d = x - x(1);
    d = d - sum(d) / numel(d);
end

function y = sample_variance(x)
    y = sum(deviations(x) .^ 2) / (numel(x) - 1);
end

function y = sample_stddev(x)
    y = sqrt(sample_variance(x));
end

function b = slope(y, x)
    b = sum(deviations(y) .* deviations(x)) / sum(deviations(x) .^ 2);
end

function a = intercept(y, x)
    a = mean(y) - slope(y, x) * mean(x);
end

function r = correlation(y, x)
    r = sum(deviations(y) .* deviations(x)) / (norm(deviations(x)) * norm(deviations(y)));
end

% The largest value of each group is 1, and ties share a place.
function cube = ranked(cube, varargin)
    count = numel(cube.value);
    if count > 0
        group = group_numbers(varargin, count);
        cube.value = rows_before(group_numbers({group, -cube.value}, count)) - rows_before(group) + 1;
    end
end

% For each row, how many have a lower number.
function counts = rows_before(numbers)
    counts = cumsum([0; accumarray(numbers, 1)]);
    counts = counts(numbers);
end

% Leaves out each group in which a series has fewer periods than needed, which is a number or 'all'. The last arguments
% are the groups besides time.
function cube = complete_groups(cube, time, frequency, coarser, needed, varargin)
    count = numel(cube.value);
    if count == 0
        return
    end
    rolled = cube;
    rolled.(time) = roll_up(cube.(time), frequency, coarser);
    if strcmp(needed, 'all')
        needed = first_part(rolled.(time) + 1, coarser, frequency) - first_part(rolled.(time), coarser, frequency);
    end
    stretch = group_numbers(columns_of(rolled, key_names(rolled)), count);
    lengths = accumarray(stretch, 1);
    group = group_numbers([{rolled.(time)}, varargin], count);
    cube = keep(cube, ~ismember(group, group(lengths(stretch) < needed)));
end
