package dev.lockstep.core.query;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.TextForm;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A SELECT that runs once, over views and stored tables at one version. By default that is the newest version that all of
 * them have.
 *
 * <pre>{@code
 * QueryRequest request = QueryRequest.of("SELECT * FROM revenue WHERE region = $1", "north")
 *         .asOf(Instant.parse("2026-03-01T12:00:00Z"));
 * }</pre>
 *
 * @param sql one query, in the SQL that views have
 * @param parameters the values of {@code ?} or {@code $1}, in the classes that an insert takes
 * @param version the version to read
 * @param time the source's time at which the version to read was the newest
 * @param budget what the query may take
 */
public record QueryRequest(
        String sql,
        List<@Nullable Object> parameters,
        OptionalLong version,
        Optional<Instant> time,
        QueryBudget budget) {
    public QueryRequest {
        parameters = Collections.unmodifiableList(new ArrayList<>(parameters));
        if (version.isPresent() && time.isPresent()) {
            throw ErrorCode.BAD_ARGUMENT.error("give either a version or a time");
        }
    }

    /** A query at the newest version, within the default budget. */
    public static QueryRequest of(String sql, @Nullable Object... parameters) {
        return new QueryRequest(
                sql, Arrays.asList(parameters), OptionalLong.empty(), Optional.empty(), QueryBudget.DEFAULT);
    }

    /** Reads a version by its number, such as {@link QueryResult#version} or {@link dev.lockstep.format.Manifest#version}. */
    public QueryRequest atVersion(long number) {
        return new QueryRequest(sql, parameters, OptionalLong.of(number), time, budget);
    }

    /** Reads the version that was the newest at a time of the source's clock. A store of several sources refuses that. */
    public QueryRequest asOf(Instant sourceTime) {
        return new QueryRequest(sql, parameters, version, Optional.of(sourceTime), budget);
    }

    /** Replaces the budget. */
    public QueryRequest within(QueryBudget limits) {
        return new QueryRequest(sql, parameters, version, time, limits);
    }

    /** Reads a time that a person has typed, as PostgreSQL reads a {@code timestamptz}. Without a zone it is UTC. */
    public static Instant parseTime(String text) {
        try {
            return Instant.EPOCH.plus((Long) TextForm.parse(Kind.TIMESTAMPTZ, text), ChronoUnit.MICROS);
        } catch (LockstepException e) {
            throw ErrorCode.BAD_ARGUMENT.error("--as-of takes a time such as 2026-03-01T12:00:00Z, not '" + text + "'");
        }
    }
}
