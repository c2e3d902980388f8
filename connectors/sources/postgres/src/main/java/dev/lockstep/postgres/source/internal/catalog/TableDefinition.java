package dev.lockstep.postgres.source.internal.catalog;

import dev.lockstep.format.internal.type.Column;
import dev.lockstep.format.internal.type.Enums;
import dev.lockstep.format.internal.type.Kind;
import dev.lockstep.format.internal.type.Relation;
import dev.lockstep.format.internal.type.RelationName;
import dev.lockstep.format.internal.type.Schema;
import dev.lockstep.format.internal.type.Type;
import dev.lockstep.postgres.source.internal.server.PostgresSession;
import dev.lockstep.spi.internal.source.TypedTable;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.core.Oid;

/**
 * A table or a view as the database's catalog has it now.
 *
 * @param sqlName the qualified name, quoted only where it must be
 * @param identity which old values the log holds for an update or a delete
 * @param files by OID, its own or those of its partitions
 * @param attributes the columns, in order. A partitioned table's last is {@link Relation#PARTITION}.
 */
public record TableDefinition(
        long oid,
        RelationName name,
        String sqlName,
        Identity identity,
        Map<Long, DataFile> files,
        List<Attribute> attributes,
        List<Partition> partitions) {
    /** In place of the index of a column that the stream does not carry. */
    public static final int NOT_SENT = -1;

    /** PostgreSQL's own system column. */
    private static final Attribute TABLEOID =
            new Attribute(Relation.PARTITION, false, 0, -6, Oid.OID, -1, 0, List.of());

    private static final String TABLE = """
            SELECT c.oid, nspname, relname, format('%I.%I', nspname, relname), relreplident, relkind = 'p'
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
            WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid =""";

    // Under a deferrable key two rows can share a key for a moment, so it identifies nothing in the stream.
    private static final String COLUMNS = """
            WITH RECURSIVE typed(attrelid, attnum, base, modifier, dimensions) AS (
                SELECT attrelid, attnum, atttypid, atttypmod, 0 FROM pg_attribute
                WHERE attrelid = ?::oid AND attnum > 0 AND NOT attisdropped
                UNION ALL
                SELECT attrelid, attnum, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
                       greatest(modifier, typtypmod), dimensions + (typtype <> 'd')::int
                FROM typed JOIN pg_type t ON t.oid = base AND (typtype = 'd' OR typinput = 'array_in'::regproc))
            SELECT attname, base::bigint, modifier, dimensions, format_type(atttypid, atttypmod) AS type_name,
                   typtype = 'e' AS is_enum, typname, (SELECT nspname FROM pg_namespace WHERE oid = typnamespace),
                   ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = base ORDER BY enumsortorder) AS labels,
                   ARRAY(SELECT oid::bigint FROM pg_enum WHERE enumtypid = base ORDER BY enumsortorder) AS label_oids,
                   NOT attnotnull AS nullable, attgenerated <> '' AS generated,
                   attnum, atttypid::bigint, atttypmod,
                   a.xmin::text::bigint AS stamp,
                   (SELECT collname FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic) AS loose,
                   (SELECT place FROM pg_index, unnest(indkey) WITH ORDINALITY k(number, place)
                    WHERE indrelid = attrelid AND number = attnum AND place <= indnkeyatts
                      AND indimmediate AND indisvalid
                      AND CASE WHEN relreplident = 'i' AND relkind <> 'p' THEN indisreplident ELSE indisprimary END LIMIT 1) AS key_place
            FROM typed JOIN pg_attribute a USING (attrelid, attnum)
            JOIN pg_type t ON t.oid = base AND typtype <> 'd' AND typinput <> 'array_in'::regproc
            JOIN pg_class c ON c.oid = attrelid
            ORDER BY attnum""";

    public enum Identity {
        KEY,
        FULL,
        NOTHING;

        static Identity of(String code) {
            return switch (code) {
                case "f" -> FULL;
                case "n" -> NOTHING;
                default -> KEY;
            };
        }
    }

    /**
     * A column, and what the stream makes of it.
     *
     * @param generated whether the stream leaves it out
     * @param keyPlace its place in the replica identity index or else the primary key, from 1, or 0 outside it
     * @param type the OID of its declared type
     * @param stamp the transaction that last wrote its catalog entry
     * @param labelOids one for each label of its enum
     */
    public record Attribute(
            Column column,
            boolean generated,
            int keyPlace,
            int number,
            long type,
            int modifier,
            long stamp,
            List<Long> labelOids) {
        /** The highest OID among those of its labels that have these names. */
        long newestOf(List<String> known) {
            List<String> labels = column.type().scalar().labels();
            return IntStream.range(0, labels.size())
                    .filter(index -> known.contains(labels.get(index)))
                    .mapToLong(labelOids::get)
                    .max()
                    .orElse(0);
        }

        /** The labels that the enum had when this one was its newest, as they are called now. */
        public List<String> labelsUpTo(long newest) {
            List<String> labels = column.type().scalar().labels();
            return IntStream.range(0, labels.size())
                    .filter(index -> labelOids.get(index) <= newest)
                    .mapToObj(labels::get)
                    .toList();
        }
    }

    /** Resolves a name as a query would, along the role's search_path. */
    public static Optional<TableDefinition> read(PostgresSession session, RelationName name) {
        // With a schema that the role may not use, to_regclass would fail before a remedy could be given.
        return name.schema() == null
                ? read(session, " to_regclass(?)", PostgresSession.quote(name))
                : read(session, " c.oid AND nspname = ?::name AND relname = ?::name", name.schema(), name.name());
    }

    public static Optional<TableDefinition> read(PostgresSession session, long oid) {
        return read(session, " ?::oid", oid);
    }

    /** What goes by a followed table's name now. Throws SCHEMA_CHANGED if nothing does. */
    public static TableDefinition require(PostgresSession session, TypedTable table) {
        return read(session, table.name()).orElseThrow(() -> TableLoss.gone(table));
    }

    private static Optional<TableDefinition> read(PostgresSession session, String oid, Object... parameters) {
        return session.query(TABLE + oid, row -> readTable(session, row), parameters).stream()
                .findFirst();
    }

    private static TableDefinition readTable(PostgresSession session, ResultSet row) throws SQLException {
        long oid = row.getLong(1);
        boolean isPartitioned = row.getBoolean(6);
        List<Partition> partitions = isPartitioned ? Partition.of(session, oid) : List.of();
        List<Long> stored =
                isPartitioned ? partitions.stream().map(Partition::oid).toList() : List.of(oid);
        List<Attribute> attributes = session.query(COLUMNS, TableDefinition::readAttribute, oid);
        return new TableDefinition(
                oid,
                new RelationName(row.getString(2), row.getString(3)),
                row.getString(4),
                Identity.of(row.getString(5)),
                DataFile.of(session, stored),
                isPartitioned
                        ? Stream.concat(attributes.stream(), Stream.of(TABLEOID))
                                .toList()
                        : attributes,
                partitions);
    }

    /** The file node, or the sum of its partitions'. */
    public long file() {
        return files.values().stream().mapToLong(file -> file.place().node()).sum();
    }

    public boolean isLogged() {
        return files.values().stream().allMatch(DataFile::isLogged);
    }

    public boolean isPartitioned() {
        return attributes.contains(TABLEOID);
    }

    public List<Long> partitionOids() {
        return partitions.stream().map(Partition::oid).toList();
    }

    private static Type readType(ResultSet row) throws SQLException {
        String name = row.getString("type_name");
        String looseCollation = row.getString("loose");
        if (looseCollation != null) {
            // A nondeterministic collation calls different strings equal, which a view here would not.
            return Type.other(name + " COLLATE " + looseCollation);
        }
        Type type = row.getBoolean("is_enum")
                ? Enums.type(new RelationName(row.getString("nspname"), row.getString("typname")), List.of((String[])
                        row.getArray("labels").getArray()))
                : ColumnTypes.of(row.getLong("base"), row.getInt("modifier"), name);
        for (int i = 0; i < row.getInt("dimensions"); i++) {
            type = Type.arrayOf(type);
        }
        return type.kind() == Kind.OTHER ? Type.other(name) : type;
    }

    private static Attribute readAttribute(ResultSet row) throws SQLException {
        Column column = new Column(row.getString("attname"), readType(row), row.getBoolean("nullable"));
        return new Attribute(
                column,
                row.getBoolean("generated"),
                row.getInt("key_place"),
                row.getInt("attnum"),
                row.getLong("atttypid"),
                row.getInt("atttypmod"),
                row.getLong("stamp"),
                List.of((Long[]) row.getArray("label_oids").getArray()));
    }

    public Optional<Attribute> attribute(String column) {
        return attributes.stream()
                .filter(attribute -> attribute.column().name().equals(column))
                .findFirst();
    }

    public Optional<Attribute> attribute(int number) {
        return attributes.stream()
                .filter(attribute -> attribute.number() == number)
                .findFirst();
    }

    /** A column's index among the streamed ones, or {@link #NOT_SENT}. */
    public int placeOf(int number) {
        return attributes.stream()
                .filter(attribute -> !attribute.generated())
                .map(Attribute::number)
                .toList()
                .indexOf(number);
    }

    public String describe() {
        return relation().schema().describe();
    }

    /** The columns that the stream carries. */
    public List<Column> streamedColumns() {
        return attributes.stream()
                .filter(attribute -> !attribute.generated())
                .map(Attribute::column)
                .toList();
    }

    public Relation relation() {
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
