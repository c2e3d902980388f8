package dev.lockstep.debezium.internal;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A table or a view as the database's catalog has it now.
 *
 * @param sqlName the qualified name, quoted only where it must be
 * @param identity which old values the log holds for an update or a delete
 * @param attributes the columns, in order
 */
record TableDefinition(long oid, RelationName name, String sqlName, Identity identity, List<Attribute> attributes) {
    private static final String TABLE = """
            SELECT c.oid, nspname, relname, format('%I.%I', nspname, relname), relreplident
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE c.oid = to_regclass(?) AND relkind IN ('r', 'p', 'v', 'm', 'f')""";

    // Under a deferrable key two rows can share a key for a moment, so it identifies nothing in the stream.
    private static final String COLUMNS = """
            WITH RECURSIVE typed(attrelid, attnum, base, modifier) AS (
                SELECT attrelid, attnum, atttypid, atttypmod FROM pg_attribute
                WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
              UNION ALL
                SELECT attrelid, attnum, typbasetype, greatest(modifier, typtypmod)
                FROM typed JOIN pg_type t ON t.oid = base AND typtype = 'd')
            SELECT attname, base::bigint, modifier, format_type(atttypid, atttypmod) AS type_name,
                   NOT attnotnull AS nullable, attgenerated <> '' AS generated,
                   (SELECT collname FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic) AS loose,
                   (SELECT place FROM pg_index, unnest(indkey) WITH ORDINALITY k(number, place)
                    WHERE indrelid = attrelid AND number = attnum AND place <= indnkeyatts
                      AND indimmediate AND indisvalid
                      AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END LIMIT 1) AS key_place
            FROM typed JOIN pg_attribute USING (attrelid, attnum)
            JOIN pg_type t ON t.oid = base AND typtype <> 'd'
            JOIN pg_class c ON c.oid = attrelid
            ORDER BY attnum""";

    enum Identity {
        KEY,
        FULL,
        NOTHING
    }

    /**
     * A column, and what the stream makes of it.
     *
     * @param generated whether the stream leaves it out
     * @param keyPlace its place in the replica identity index or else the primary key, from 1, or 0 outside it
     */
    record Attribute(Column column, boolean generated, int keyPlace) {}

    /** Resolves a name as a query would, along the role's search_path. */
    static Optional<TableDefinition> read(Session session, RelationName name) {
        Session.Reader<TableDefinition> reader = row -> new TableDefinition(
                row.getLong(1),
                new RelationName(row.getString(2), row.getString(3)),
                row.getString(4),
                switch (row.getString(5)) {
                    case "f" -> Identity.FULL;
                    case "n" -> Identity.NOTHING;
                    default -> Identity.KEY;
                },
                session.query(COLUMNS, TableDefinition::attribute, row.getLong(1)));
        return session.query(TABLE, reader, Session.quote(name)).stream().findFirst();
    }

    private static Attribute attribute(ResultSet row) throws SQLException {
        String typeName = row.getString("type_name");
        String looseCollation = row.getString("loose");
        // A nondeterministic collation calls different strings equal, which a view here would not.
        Type type = looseCollation == null
                ? ColumnTypes.ofCatalog((int) row.getLong("base"), row.getInt("modifier"), typeName)
                : Type.other(typeName + " COLLATE " + looseCollation);
        Column column = new Column(row.getString("attname"), type, row.getBoolean("nullable"));
        return new Attribute(column, row.getBoolean("generated"), row.getInt("key_place"));
    }

    /** The columns that the stream carries. */
    List<Column> streamedColumns() {
        return attributes.stream()
                .filter(attribute -> !attribute.generated())
                .map(Attribute::column)
                .toList();
    }

    Relation relation() {
        List<Integer> key = IntStream.range(0, attributes.size())
                .boxed()
                .filter(index -> attributes.get(index).keyPlace() > 0)
                .sorted(Comparator.comparingInt(index -> attributes.get(index).keyPlace()))
                .toList();
        boolean usable = !key.isEmpty() && key.stream().map(attributes::get).noneMatch(Attribute::generated);
        List<Column> columns = attributes.stream().map(Attribute::column).toList();
        return new Relation(name, new Schema(columns, usable ? Optional.of(key) : Optional.empty()));
    }
}
