package dev.lockstep.postgres.source.internal.setup;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.Finding;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Something that must be true of the source.
 *
 * @param condition a SQL expression that is true when it is met
 * @param problem what is wrong otherwise
 * @param remedy a SQL expression for the statement that mends it, or NULL
 */
record Requirement(String condition, String problem, String remedy) {
    Requirement(String condition, String problem) {
        this(condition, problem, "NULL");
    }

    /** A warning for each that is unmet. */
    static List<Finding> advice(PostgresSession session, List<Requirement> requirements) {
        return unmet(session, requirements, "").stream()
                .map(unmet -> new Finding(Optional.empty(), unmet.problem(), unmet.facts()))
                .toList();
    }

    /** Tests requirements in one query that ends in {@code from}, and gives a finding for each that is unmet. */
    static List<Finding> unmet(
            PostgresSession session, List<Requirement> requirements, String from, Object... parameters) {
        String columns = requirements.stream()
                .map(requirement -> requirement.condition + ", " + requirement.remedy)
                .collect(joining(", "));
        PostgresSession.Reader<List<Finding>> reader = row -> {
            List<Finding> findings = new ArrayList<>();
            for (int i = 0; i < requirements.size(); i++) {
                if (!row.getBoolean(2 * i + 1)) {
                    findings.add(Finding.blocking(ErrorCode.SOURCE_SETUP, requirements.get(i).problem)
                            .with(Fact.SOURCE, session.address())
                            .with(Fact.REMEDY, row.getString(2 * i + 2)));
                }
            }
            return findings;
        };
        return session.query("SELECT " + columns + " " + from, reader, parameters).stream()
                .flatMap(List::stream)
                .toList();
    }
}
