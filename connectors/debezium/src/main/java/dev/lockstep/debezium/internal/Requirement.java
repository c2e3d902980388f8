package dev.lockstep.debezium.internal;

import static java.util.stream.Collectors.joining;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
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

    /** Tests requirements in one query that ends in {@code from}, and gives the refusal for the first that is unmet. */
    static Optional<LockstepException> firstUnmet(
            Session session, List<Requirement> requirements, String from, Object... parameters) {
        String columns = requirements.stream()
                .map(requirement -> requirement.condition + ", " + requirement.remedy)
                .collect(joining(", "));
        Session.Reader<Optional<LockstepException>> reader = row -> {
            for (int i = 0; i < requirements.size(); i++) {
                if (!row.getBoolean(2 * i + 1)) {
                    return Optional.of(ErrorCode.SOURCE_SETUP
                            .error(requirements.get(i).problem)
                            .with(Fact.SOURCE, session.address())
                            .with(Fact.REMEDY, row.getString(2 * i + 2)));
                }
            }
            return Optional.empty();
        };
        return session.query("SELECT " + columns + " " + from, reader, parameters).stream()
                .flatMap(Optional::stream)
                .findFirst();
    }
}
