% Periods are numbers that grow by 1 from each to the next. Days and ISO weeks count from the start of 1970, and the
% others from the year 0.
function count = months_in(frequency)
    counts = struct('month', 1, 'quarter', 3, 'semester', 6, 'year', 12);
    count = counts.(frequency);
end

% The day that says where a period belongs: a week's Thursday, or any other period's first day.
function days = anchor_day(periods, frequency)
    if strcmp(frequency, 'day') || isempty(periods)
        days = periods;
    elseif strcmp(frequency, 'week')
        days = periods * 7;
    else
        months = periods * months_in(frequency);
        days = datenum(floor(months / 12), mod(months, 12) + 1, 1) - datenum(1970, 1, 1);
    end
end

function periods = roll_up(periods, from, to)
    if strcmp(from, to) || isempty(periods)
        return
    elseif strcmp(to, 'week')
        periods = floor((periods + 3) / 7);
    elseif any(strcmp(from, {'day', 'week'}))
        [years, months] = datevec(anchor_day(periods, from) + datenum(1970, 1, 1));
        periods = floor((years * 12 + months - 1) / months_in(to));
    else
        periods = floor(periods * months_in(from) / months_in(to));
    end
end

% The first period of a finer frequency within each of these.
function periods = first_part(periods, from, to)
    if strcmp(from, to)
        return
    elseif strcmp(from, 'week')
        periods = periods * 7 - 3;
    elseif strcmp(to, 'day')
        periods = anchor_day(periods, from);
    elseif strcmp(to, 'week')
        periods = ceil(anchor_day(periods, from) / 7);
    else
        periods = periods * months_in(from) / months_in(to);
    end
end

% A period's place in its year, from 1.
function numbers = period_number(periods, frequency)
    numbers = periods - first_part(roll_up(periods, frequency, 'year'), 'year', frequency) + 1;
end

% Reads periods of one frequency, spelt like 2015-01-31, 2020-W53, 2015-01, 2015-Q1, 2015-S1 or 2015.
function periods = period(texts)
    texts = cellstr(texts);
    figures = [char(texts), repmat(' ', numel(texts), 10)] - '0';
    number_at = @(places) figures(:, places) * 10 .^ (numel(places) - 1:-1:0)';
    years = number_at(1:4);
    switch regexprep(texts{1}, '\d', '')
        case '--'
            periods = anchor_day(years * 12 + number_at(6:7) - 1, 'month') + number_at(9:10) - 1;
        case '-W'
            periods = first_part(years, 'year', 'week') + number_at(7:8) - 1;
        case '-'
            periods = years * 12 + number_at(6:7) - 1;
        case '-Q'
            periods = years * 4 + number_at(7) - 1;
        case '-S'
            periods = years * 2 + number_at(7) - 1;
        otherwise
            periods = years;
    end
end

% One text for each row of numbers.
function texts = formatted(pattern, numbers)
    texts = regexp(sprintf([pattern, ';'], numbers'), ';', 'split')';
    texts = texts(1:size(numbers, 1), :);
end

% Members or numbers as text.
function texts = spelled(x, type)
    switch type
        case 'text'
            texts = x;
        case 'int'
            texts = formatted('%.0f', x);
        case 'year'
            texts = formatted('%04d', x);
        case 'number'
            texts = formatted('%.15g', x);
            is_longer = str2double(texts) ~= x;
            texts(is_longer) = formatted('%.17g', x(is_longer, :));
        case 'day'
            month = roll_up(x, 'day', 'month');
            parts = [floor(month / 12), mod(month, 12) + 1, x - anchor_day(month, 'month') + 1];
            texts = formatted('%04d-%02d-%02d', parts);
        otherwise
            patterns = struct('week', '%04d-W%02d', 'month', '%04d-%02d', 'quarter', '%04d-Q%d', 'semester', '%04d-S%d');
            texts = formatted(patterns.(type), [roll_up(x, type, 'year'), period_number(x, type)]);
    end
end
