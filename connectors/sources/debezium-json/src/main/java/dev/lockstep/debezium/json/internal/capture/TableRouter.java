package dev.lockstep.debezium.json.internal.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.debezium.json.internal.event.SchemaChangeRecords;
import dev.lockstep.debezium.json.internal.event.SourceBlock;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import dev.lockstep.spi.Notices;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the captured table of an event. A table declared without a schema takes that of its first event, and keeps it in later
 * runs.
 */
public final class TableRouter {

    private final Notices notices;
    private final Map<RelationName, Optional<TableDecoder>> known = new HashMap<>();
    private final Map<String, String> takenSchemas = new TreeMap<>();
    private List<TableDecoder> captured = List.of();
    private String schemas;
    private @Nullable RelationName lastName;
    private @Nullable TableDecoder lastFound;

    /** Starts from the {@link #schemas} of an earlier run. */
    TableRouter(String schemas, Notices notices) {
        this.notices = notices;
        this.schemas = schemas;
        for (String pair : schemas.split(",", -1)) {
            int equals = pair.indexOf('=');
            if (equals >= 0) {
                takenSchemas.put(
                        URLDecoder.decode(pair.substring(0, equals), UTF_8),
                        URLDecoder.decode(pair.substring(equals + 1), UTF_8));
            }
        }
    }

    /** The schemas taken so far, as {@code table=schema,...} with each name URL-encoded. */
    String schemas() {
        return schemas;
    }

    List<TableDecoder> captured() {
        return captured;
    }

    /** Replaces the captured tables. */
    void capture(List<TableDecoder> tables) {
        captured = tables;
        known.clear();
        lastName = null;
    }

    /** Stops capturing some tables, and tells whether there were any. */
    boolean release(Predicate<TableDecoder> leaves) {
        int before = captured.size();
        capture(captured.stream().filter(leaves.negate()).toList());
        return captured.size() < before;
    }

    /** The error for a new table whose events already go to a table of the same name that is declared without a schema. */
    Optional<LockstepException> nameConflictOf(TableDecoder newcomer) {
        RelationName name = newcomer.name();
        RelationName bare = RelationName.of(name.name());
        boolean isTaken = name.schema() != null
                && name.schema().equals(takenSchemas.get(name.name()))
                && captured.stream().anyMatch(table -> table.name().equals(bare));
        return isTaken
                ? Optional.of(ambiguous(name, "the events of " + name + " already go to table " + bare))
                : Optional.empty();
    }

    /** The captured tables that a statement touches. One that has had no event yet has no rows to lose, but can gain rows or a cascade. */
    List<TableDecoder> touchedBy(MySqlStatement statement) {
        return captured.stream()
                .filter(table -> {
                    RelationName name = table.name();
                    String schema = name.schema() != null ? name.schema() : takenSchemas.get(name.name());
                    return (schema != null
                                    || StatementEffects.mayAddRows(statement)
                                    || !statement.addedCascades().isEmpty())
                            && SchemaChangeRecords.touches(statement, new RelationName(schema, name.name()));
                })
                .toList();
    }

    /** The table, or null if it is not captured. */
    @Nullable
    TableDecoder find(SourceBlock origin) {
        if (lastName == null
                || !origin.table().equals(lastName.name())
                || !Objects.equals(origin.schema(), lastName.schema())) {
            RelationName name = new RelationName(origin.schema(), origin.table());
            lastFound = lookUp(name);
            lastName = name;
        }
        return lastFound;
    }

    private @Nullable TableDecoder lookUp(RelationName name) {
        Optional<TableDecoder> table = known.get(name);
        if (table == null) {
            table = resolve(name);
            known.put(name, table);
            if (table.isEmpty()) {
                notices.accept("Events of " + name + " are skipped, because the store does not capture that table."
                        + hint(name));
            }
        }
        return table.orElse(null);
    }

    /**
     * Points out a captured table whose name differs only in letter case. The source may have both, so neither is taken for
     * the other.
     */
    private String hint(RelationName skipped) {
        return captured.stream()
                .map(table -> table.name().name())
                .filter(name -> name.equalsIgnoreCase(skipped.name()) && !name.equals(skipped.name()))
                .findFirst()
                .map(name ->
                        " If " + name + " means it, write \"" + skipped.name() + "\" in the flow, with the quotes.")
                .orElse("");
    }

    private Optional<TableDecoder> resolve(RelationName name) {
        List<TableDecoder> namesakes = captured.stream()
                .filter(table -> table.name().name().equals(name.name()))
                .toList();
        String schema = name.schema();
        if (schema == null) {
            if (namesakes.size() > 1) {
                throw ambiguous(name, "the event names no schema, and the flow has several tables " + name);
            }
            return namesakes.stream().findFirst();
        }
        Optional<TableDecoder> exact = declaredIn(schema, namesakes);
        Optional<TableDecoder> unqualified = declaredIn(null, namesakes);
        if (exact.isPresent() || unqualified.isEmpty()) {
            return exact;
        }
        take(name.name(), schema);
        return unqualified;
    }

    private static Optional<TableDecoder> declaredIn(@Nullable String schema, List<TableDecoder> tables) {
        return tables.stream()
                .filter(table -> Objects.equals(table.name().schema(), schema))
                .findFirst();
    }

    private void take(String table, String schema) {
        String earlier = takenSchemas.putIfAbsent(table, schema);
        if (earlier != null && !earlier.equals(schema)) {
            throw ambiguous(
                    RelationName.of(table),
                    "table " + table + " is declared without a schema, and events come from both " + earlier + " and "
                            + schema);
        }
        schemas = takenSchemas.entrySet().stream()
                .map(pair -> URLEncoder.encode(pair.getKey(), UTF_8) + '=' + URLEncoder.encode(pair.getValue(), UTF_8))
                .collect(Collectors.joining(","));
    }

    private static LockstepException ambiguous(RelationName table, String message) {
        return ErrorCode.SQL_AMBIGUOUS_NAME.error(message).with(Fact.TABLE, table);
    }
}
