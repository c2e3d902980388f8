package dev.lockstep.postgres.sink.internal;

import static java.util.Objects.requireNonNull;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.internal.delta.Change;
import dev.lockstep.format.internal.delta.Changes;
import dev.lockstep.format.internal.type.Schema;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** The statements on one view's table. A change touches a row only if it is exactly what the view had before. */
final class ViewTable {
    private final SinkSession session;
    private final String name;
    private final TableShape shape;
    private final RowText text;
    private final RowText textBefore;

    ViewTable(SinkSession session, String name, TableShape shape) {
        this(session, name, shape, shape.schema());
    }

    /** @param before the columns of each change's old row */
    ViewTable(SinkSession session, String name, TableShape shape, Schema before) {
        this.textBefore = new RowText(before);
        this.session = session;
        this.name = name;
        this.shape = shape;
        this.text = new RowText(shape.schema());
    }

    void create() {
        session.update("CREATE TABLE " + name + " (" + shape.definition() + ")");
        // A publication FOR ALL TABLES makes UPDATE and DELETE fail on a table without an identity.
        session.update("ALTER TABLE " + name + " REPLICA IDENTITY FULL");
    }

    /** The table's columns may be in another order than the view's. */
    private long copy(Changes insertions) {
        return session.copy(name + " (" + shape.list(shape::name) + ")", text.lines(insertions));
    }

    /** Removes all rows. */
    void clear() {
        // These are the user's own rows, which loading ours again would not bring back.
        List<String> cascades = session.query(
                "SELECT conname || ' of ' || conrelid::regclass FROM pg_constraint"
                        + " WHERE confrelid = to_regclass(?) AND conrelid <> confrelid AND confdeltype IN ('c', 'n', 'd')",
                row -> row.getString(1),
                name);
        if (!cascades.isEmpty()) {
            throw ErrorCode.SINK_VIEW_FAILED.error("loading " + name + " again would change other rows through the"
                    + " foreign key " + cascades.get(0) + "; drop that, or make it NO ACTION and deferred");
        }
        // TRUNCATE would block readers, and show an empty table to those with an older snapshot.
        session.update("DELETE FROM " + name);
    }

    /** {@link #load} makes it again. */
    void dropIndex() {
        ownIndexes().forEach(index -> session.update("DROP INDEX " + session.qualify(index)));
    }

    /** Fills the empty table, and gives the number of rows that it took. */
    long load(Changes rows) {
        Optional<String> indexing = dropOtherIndex();
        long loaded = copy(rows);
        indexing.ifPresent(session::update);
        return loaded;
    }

    /** Drops the sink's index unless it suits this shape, and then gives the statement that makes the right one. */
    Optional<String> dropOtherIndex() {
        // The name tells an index for another key, and that of a table that once had this one's name.
        long table = session.query("SELECT to_regclass(?)::oid", row -> row.getLong(1), name)
                .get(0);
        Optional<String> target = shape.indexed().map(indexed -> " ON " + name + " (" + indexed + ")");
        String index = Identifiers.OWN_PREFIX + table + "_" + Identifiers.hash(target.orElse(""));
        if (ownIndexes().equals(List.of(index))) {
            return Optional.empty();
        }
        dropIndex();
        return target.map(on -> (shape.hasPlainKey() ? "CREATE UNIQUE INDEX " : "CREATE INDEX ") + index + on);
    }

    private List<String> ownIndexes() {
        return session.query(
                "SELECT relname FROM pg_index JOIN pg_class c ON c.oid = indexrelid"
                        + " WHERE indrelid = to_regclass(?) AND relname ~ ?",
                row -> row.getString(1),
                name,
                "^" + Identifiers.OWN_PREFIX + "[0-9]+_[0-9a-f]{8}$");
    }

    /** Says false if a row that it should change is not there. */
    boolean apply(NetChanges.Batch batch) {
        return (batch.removals().isEmpty() || remove(batch.removals()))
                && (batch.updates().isEmpty() || update(batch.updates()))
                && (batch.insertions().isEmpty() || insert(batch.insertions()));
    }

    private boolean remove(List<Change> removals) {
        String sql = "DELETE FROM " + name + " AS target USING " + located(List.of("before"));
        return session.update(sql, copiesAndOldRows(removals).toArray()) == copies(removals);
    }

    private boolean update(List<Change> updates) {
        List<Object> parameters = copiesAndOldRows(updates);
        parameters.addAll(text.byColumn(
                updates.stream().map(change -> requireNonNull(change.after())).toList()));
        String sql = "UPDATE " + name + " AS target SET "
                + shape.list(index -> shape.name(index) + " = " + given("after", index))
                + " FROM " + located(List.of("before", "after"));
        return session.update(sql, parameters.toArray()) == updates.size();
    }

    private boolean insert(List<Change> insertions) {
        Iterator<Change> rest = insertions.iterator();
        return copy(() -> rest.hasNext() ? rest.next() : null) == copies(insertions);
    }

    /** Joins each change, given as arrays of its sides' columns, to as many equal rows of the target as it has copies. */
    private String located(List<String> sides) {
        StringJoiner arrays = new StringJoiner(", ").add("?::bigint[]");
        StringJoiner names = new StringJoiner(", ").add("copies");
        for (String side : sides) {
            for (int index = 0; index < shape.schema().columns().size(); index++) {
                arrays.add("?::text[]");
                names.add(side + index);
            }
        }
        String isOldRow = shape.matches(index -> "stored." + shape.name(index), index -> given("before", index));
        return """
                unnest(%s) AS change (%s),
                LATERAL (SELECT ctid FROM %s AS stored WHERE %s LIMIT change.copies) AS found (place)
                WHERE target.ctid = found.place""".formatted(arrays, names, name, isOldRow);
    }

    private String given(String side, int index) {
        return "change." + side + index + "::" + shape.type(index);
    }

    private List<Object> copiesAndOldRows(List<Change> changes) {
        List<Object> parameters = new ArrayList<>();
        parameters.add(changes.stream().mapToLong(Change::copies).toArray());
        parameters.addAll(textBefore.byColumn(
                changes.stream().map(change -> requireNonNull(change.before())).toList()));
        return parameters;
    }

    private static long copies(List<Change> changes) {
        return changes.stream().mapToLong(Change::copies).sum();
    }
}
