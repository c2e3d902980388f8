package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.postgres.client.internal.PostgresAddress;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The publication that selects the tables for a store's slot: Lockstep's own, or one that the URL names. */
public final class Publication {
    public static final String PARAMETER = "publication";

    /** The OID of the entry that publishes each of some tables, or 0. It is new each time that the table is added. */
    private static final String ENTRIES = """
            SELECT coalesce((SELECT min(entry::bigint) FROM pg_publication p, LATERAL (%s) entries(entry) WHERE pubname = ?), 0)
            FROM unnest(?::oid[]) member,
              LATERAL (SELECT member || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(member))) l(lineage)""";

    private static final String LISTED =
            "SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = member";
    private static final String COVERED = """
            SELECT p.oid WHERE puballtables
            UNION ALL SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = ANY (lineage)""";
    private static final String COVERED_BY_SCHEMA = """
             UNION ALL SELECT s.oid FROM pg_publication_namespace s JOIN pg_class c ON relnamespace = pnnspid
            WHERE pnpubid = p.oid AND c.oid = ANY (lineage)""";

    private static final String STAMP = """
            SELECT p.xmin::text::bigint + CASE WHEN ? THEN (
                SELECT sum(entry::text::bigint)::bigint FROM (
                  SELECT xmin FROM pg_depend
                  WHERE classid = 'pg_class'::regclass AND objid = ANY (lineage) AND refclassid = 'pg_namespace'::regclass
                  UNION ALL SELECT xmin FROM pg_inherits WHERE inhrelid = ANY (lineage)) entries(entry)) ELSE 0 END
            FROM pg_publication p, CAST(? AS oid) member,
              LATERAL (SELECT member || ARRAY(SELECT relid::oid FROM pg_partition_ancestors(member))) l(lineage)
            WHERE pubname = ?""";

    private final PostgresSession session;
    private final String name;

    /** @param slot the store's, after which its own publication is named */
    public Publication(PostgresSession session, String slot) {
        this.session = session;
        this.name = given(session.address()).orElse(slot);
    }

    /** The name of a publication that somebody else made, and that Lockstep never changes. */
    public static Optional<String> given(PostgresAddress address) {
        return Optional.ofNullable(address.parameters().get(PARAMETER));
    }

    public String name() {
        return name;
    }

    public Optional<String> given() {
        return given(session.address());
    }

    public Optional<OwnPublication> own() {
        return given().isPresent() ? Optional.empty() : Optional.of(new OwnPublication(session, name));
    }

    /** A number that stays the same for as long as a table stays published, or 0 if it is not. */
    public long membershipOf(TableDefinition table) {
        long own = entries(List.of(table.oid())).get(0);
        if (own != 0 || !table.isPartitioned()) {
            return own;
        }
        List<Long> parts = entries(table.partitionOids());
        return parts.contains(0L) ? 0 : parts.stream().reduce(1L, Long::sum);
    }

    public boolean includes(long table) {
        return entries(List.of(table)).get(0) != 0;
    }

    /** Those of some tables that it lists by name. The server refuses to make such a table unlogged. */
    public Set<Long> listedAmong(Collection<Long> tables) {
        return Set.copyOf(session.query(
                "SELECT prrelid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = ? AND prrelid = ANY (?::oid[])",
                row -> row.getLong(1),
                name,
                PostgresSession.array(tables)));
    }

    /** By OID, the entry of each partition of a table whose partitions are published one by one. It is empty for any other. */
    public Map<Long, Long> partitionEntriesOf(TableDefinition table) {
        if (!table.isPartitioned() || includes(table.oid())) {
            return Map.of();
        }
        List<Long> partitions = table.partitionOids();
        List<Long> entries = entries(partitions);
        return IntStream.range(0, entries.size()).boxed().collect(Collectors.toMap(partitions::get, entries::get));
    }

    private List<Long> entries(List<Long> tables) {
        String entries = LISTED;
        if (given().isPresent()) {
            boolean knowsSchemas = session.holds("SELECT to_regclass('pg_publication_namespace') IS NOT NULL");
            entries = knowsSchemas ? COVERED + COVERED_BY_SCHEMA : COVERED;
        }
        return session.query(ENTRIES.formatted(entries), row -> row.getLong(1), name, PostgresSession.array(tables));
    }

    /**
     * A number that is new each time that the publication is altered. A given one may cover a table through its schema or
     * its parent, so then it is also new when the table or an ancestor moves.
     */
    public long stampOf(TableDefinition table) {
        return session.query(STAMP, row -> row.getLong(1), given().isPresent(), table.oid(), name).stream()
                .findFirst()
                .orElseThrow(this::gone);
    }

    private LockstepException gone() {
        return ErrorCode.SLOT_LOST.error("the slot's publication is gone").with(Fact.SLOT, name);
    }

    /** Refuses a publication that would leave out changes. Once it is whole again, its new stamp leads to a repair. */
    public void requireWhole() {
        boolean isWhole = session
                .query(
                        "SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate FROM pg_publication WHERE pubname = ?",
                        row -> row.getBoolean(1),
                        name)
                .stream()
                .findFirst()
                .orElseThrow(this::gone);
        if (!isWhole) {
            throw ErrorCode.SOURCE_SETUP
                    .error("the publication " + name + " leaves out some kinds of change")
                    .with(
                            Fact.REMEDY,
                            given().isPresent()
                                    ? null
                                    : "ALTER PUBLICATION " + name
                                            + " SET (publish = 'insert, update, delete, truncate');");
        }
    }

    /** Refuses to go on under another publication than that of some tables' snapshots, which may have left them out. */
    public void requireSameFor(List<TypedTable> tables) {
        for (TypedTable table : tables) {
            Optional<String> followed = TableOrigin.of(table).publication();
            if (!followed.equals(given())) {
                throw ErrorCode.SOURCE_MISMATCH.error(followed.map(other -> "the store has followed the publication "
                                + other + ", so its URL needs ?publication=" + other)
                        .orElse("the store has followed a publication of its own, so its URL must name none"));
            }
        }
    }
}
