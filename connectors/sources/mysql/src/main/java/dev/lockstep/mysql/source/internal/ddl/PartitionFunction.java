package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.mysql.ddl.internal.TokenCursor;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.stream.Stream;

/** What a table is partitioned by, as a function of a column. Stores keep these names. */
enum PartitionFunction {
    /** The values of one column or more. */
    COLUMNS,
    YEAR,
    QUARTER,
    MONTH,
    DAYOFMONTH,
    TO_DAYS,
    TO_SECONDS,
    UNIX_TIMESTAMP;

    /** What TO_DAYS gives for 1970-01-01. */
    private static final long EPOCH_DAYS = 719_528;

    private static final long DAY_SECONDS = Duration.ofDays(1).toSeconds();

    /** Moves past the name of a function that is called, if one of these comes next. */
    static Optional<PartitionFunction> take(TokenCursor words) {
        Optional<PartitionFunction> called = Stream.of(values())
                .filter(function -> function != COLUMNS && words.at(function.name() + " ("))
                .findFirst();
        called.ifPresent(unused -> words.next());
        return called;
    }

    /** @param time in UTC, if it is a TIMESTAMP's */
    long of(LocalDateTime time) {
        return switch (this) {
            case YEAR -> time.getYear();
            case QUARTER -> (time.getMonthValue() + 2) / 3;
            case MONTH -> time.getMonthValue();
            case DAYOFMONTH -> time.getDayOfMonth();
            case TO_DAYS -> time.toLocalDate().toEpochDay() + EPOCH_DAYS;
            case TO_SECONDS -> time.toEpochSecond(ZoneOffset.UTC) + EPOCH_DAYS * DAY_SECONDS;
            case UNIX_TIMESTAMP -> time.toEpochSecond(ZoneOffset.UTC);
            case COLUMNS -> throw new IllegalStateException("columns are compared as they are");
        };
    }
}
