package dev.lockstep.mysql.source.internal.ddl;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A value that bounds a RANGE partition or is listed for a LIST partition. */
record PartitionValue(Form form, String text) {
    private static final Pattern TIME =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?))?");

    /** Stores keep these names. */
    enum Form {
        NULL,
        NUMBER,
        STRING,
        MAXVALUE
    }

    /**
     * Reads a literal, or a function of a date's literal. It fails with SQL_SYNTAX at any other expression.
     *
     * @param unixTimes gives UNIX_TIMESTAMP of a literal in the statement's time zone, if that is known
     */
    static PartitionValue read(TokenCursor words, Function<String, Optional<Long>> unixTimes) {
        PartitionValue value = words.take("maxvalue")
                ? new PartitionValue(Form.MAXVALUE, "")
                : words.take("null") ? new PartitionValue(Form.NULL, "") : literal(words, unixTimes);
        if (!words.atEnd()) {
            throw unknown();
        }
        return value;
    }

    private static PartitionValue literal(TokenCursor words, Function<String, Optional<Long>> unixTimes) {
        Optional<PartitionFunction> function = PartitionFunction.take(words);
        if (function.isPresent()) {
            List<TokenCursor> arguments = words.group();
            PartitionValue argument =
                    read(arguments.stream().findFirst().orElseThrow(PartitionValue::unknown), unixTimes);
            Optional<Long> result = function.get() == PartitionFunction.UNIX_TIMESTAMP
                    ? argument.time().flatMap(unused -> unixTimes.apply(argument.text))
                    : argument.time().map(function.get()::of);
            return new PartitionValue(
                    Form.NUMBER, result.orElseThrow(PartitionValue::unknown).toString());
        }
        words.take("_utf8mb4", "_utf8mb3");
        if (words.atString()) {
            return new PartitionValue(Form.STRING, words.next());
        }
        String number = (words.take("-") ? "-" : "") + words.next();
        if (!number.matches("-?\\d+")) {
            throw unknown();
        }
        return new PartitionValue(Form.NUMBER, number);
    }

    static LockstepException unknown() {
        return ErrorCode.SQL_SYNTAX.error("only the server can work out these partitions");
    }

    /** Empty unless it is a valid date or time, written in full. */
    Optional<LocalDateTime> time() {
        Matcher parts = TIME.matcher(text);
        try {
            return parts.matches()
                    ? Optional.of(LocalDateTime.parse(
                                    parts.group(1) + "T" + requireNonNullElse(parts.group(2), "00:00")))
                            .filter(time -> time.getYear() > 0)
                    : Optional.empty();
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }
}
