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
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.core.Oid;

/**
 * A table or a view as the database's catalog has it now.
 *
 * @param sqlName the qualified name, quoted only where it must be
 * @param schema the OID of its schema
 * @param schemaStamp the transaction that last renamed or altered its schema
 * @param identity which old values the log holds for an update or a delete
 * @param rowType that of its row type, which is written when the table is renamed
 * @param hasHadChildren whether a table has inherited from it. The server forgets that only at the next ANALYZE.
 * @param files by OID, its own or those of its partitions
 * @param attributes the columns, in order. A partitioned table's last is {@link Relation#PARTITION}.
 */
public record TableDefinition(
        long oid,
        RelationName name,
        String sqlName,
        long schema,
        long schemaStamp,
        Identity identity,
        CatalogStamp rowType,
        boolean hasHadChildren,
        Map<Long, DataFile> files,
        List<Attribute> attributes,
        List<Partition> partitions) {
    /** In place of the index of a column that the stream does not carry. */
    public static final int NOT_SENT = -1;

    /** PostgreSQL's own system column. */
    private static final Attribute TABLEOID =
            new Attribute(Relation.PARTITION, false, 0, -6, Oid.OID, -1, 0, CatalogStamp.UNKNOWN, 0, List.of());

    private static final String TABLE = """
            SELECT c.oid, nspname, relname, format('%I.%I', nspname, relname), relreplident, relkind = 'p',
                   t.xmin::text::bigint, hashtext(t::text), relhassubclass AND relkind <> 'p', n.oid, n.xmin::text::bigint
            FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_type t ON t.oid = reltype
            WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid =""";

    // Under a deferrable key two rows can share a key for a moment, so it identifies nothing in the stream.
    // From version 18, attnotnull is also set by a NOT NULL that is NOT VALID, in spite of which old rows may hold
    // nulls.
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
                   ARRAY(SELECT xmin::text::bigint FROM pg_enum WHERE enumtypid = base ORDER BY enumsortorder) AS label_stamps,
                   NOT attnotnull OR EXISTS (SELECT FROM pg_constraint
                       WHERE conrelid = attrelid AND contype = 'n' AND conkey = ARRAY[attnum] AND NOT convalidated) AS nullable,
                   attgenerated <> '' AS generated, attnum, atttypid::bigint, atttypmod, attcollation::bigint,
                   a.xmin::text::bigint AS stamp,
                   hashtext(concat(a, (SELECT oid FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum))) AS content,
                   (SELECT collname FROM pg_collation WHERE oid = attcollation AND NOT collisdeterministic) AS loose,
                   (SELECT place FROM pg_index, unnest(indkey) WITH ORDINALITY k(number, place)
                    WHERE indrelid = attrelid AND number = attnum AND place <= indnkeyatts
                      AND indimmediate AND indisvalid
                      AND CASE WHEN relreplident = 'i' AND relkind <> 'p' THEN indisreplident ELSE indisprimary END LIMIT 1) AS key_place
            FROM typed JOIN pg_attribute a USING (attrelid, attnum)
            JOIN pg_type t ON t.oid = base AND typtype <> 'd' AND typinput <> 'array_in'::regproc
            JOIN pg_class c ON c.oid = attrelid
            ORDER BY attnum""";

    /** Whether a view only lists columns of one table. The server prints any expression or condition with other characters. */
    private static final String IS_ALIAS = """
            SELECT EXISTS (SELECT FROM pg_class c JOIN pg_rewrite r ON ev_class = c.oid
              JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = r.oid AND refclassid = 'pg_class'::regclass
              WHERE c.oid = ?::oid AND relkind = 'v' AND refobjid = ?::oid
                AND regexp_replace(pg_get_viewdef(c.oid), '"[^"]*"', 'x', 'g') ~ '^ SELECT [\\w.]+(,\\s+[\\w.]+)*\\s+FROM [\\w.]+;$')""";

    public enum Identity {
        KEY,
        FULL,
        NOTHING;

        boolean identifiesRows(boolean hasKey) {
            return this == FULL || (this == KEY && hasKey);
        }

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
     * @param collation the OID of its collation, or 0
     * @param enumType the OID of the enum that its values or their elements are of, or 0
     * @param labels those of its enum, in order
     */
    public record Attribute(
            Column column,
            boolean generated,
            int keyPlace,
            int number,
            long type,
            int modifier,
            long collation,
            CatalogStamp stamp,
            long enumType,
            List<Label> labels) {
        public String name() {
            return column.name();
        }

        /** The labels that the enum had when this one was its newest, as they are now. */
        public List<Label> labelsUpTo(long newest) {
            return labels.stream().filter(label -> label.oid() <= newest).toList();
        }
    }

    /** @param stamp the transaction that added it, or last renamed it */
    public record Label(long oid, String text, long stamp) {}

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

    /** The table that a stored one stands for now: whichever has its name, or else itself under another. */
    public static Optional<TableDefinition> find(PostgresSession session, TypedTable table) {
        return find(session, table, Set.of(table.name()));
    }

    /**
     * The same, for a table that may have been renamed before.
     *
     * @param names those by which views know it. Another table stands for it if that has the one name which they all use, or
     *     else the name that it has last had, unless its {@link NameTrails} already lead to another.
     */
    public static Optional<TableDefinition> find(PostgresSession session, TypedTable table, Set<RelationName> names) {
        long stored = table.origin().isEmpty()
                ? NameTrail.NOBODY
                : TableOrigin.of(table).table();
        long last =
                table.origin().isEmpty() ? stored : NameTrails.of(table).table().holder();
        return Stream.concat(
                        names.size() == 1 ? names.stream() : Stream.empty(),
                        Stream.of(table.name()).filter(unused -> last == stored))
                .distinct()
                .flatMap(name -> read(session, name).stream())
                .filter(holder -> !holder.isAliasOf(session, last))
                .findFirst()
                .or(() -> last > NameTrail.NOBODY ? read(session, last) : Optional.empty());
    }

    /** Whether it is a view such as a migration leaves under a renamed table's old name, for the applications that still use that. */
    private boolean isAliasOf(PostgresSession session, long table) {
        return table > NameTrail.NOBODY && table != oid && session.holds(IS_ALIAS, oid, table);
    }

    /** As {@link #find}, but throws SCHEMA_CHANGED if the table is gone. */
    public static TableDefinition require(PostgresSession session, TypedTable table) {
        return find(session, table).orElseThrow(() -> TableLoss.gone(table));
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
                row.getLong(10),
                row.getLong(11),
                Identity.of(row.getString(5)),
                new CatalogStamp(row.getLong(7), row.getLong(8)),
                row.getBoolean(9),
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

    /** Whether it can be published without making the application's UPDATEs and DELETEs fail for want of a replica identity. */
    public boolean identifiesRows() {
        return isPartitioned()
                ? partitions.stream()
                        .allMatch(partition -> partition
                                .identity()
                                .identifiesRows(!partition.key().isEmpty()))
                : identity.identifiesRows(!key().isEmpty());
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
                row.getLong("attcollation"),
                new CatalogStamp(row.getLong("stamp"), row.getLong("content")),
                row.getBoolean("is_enum") ? row.getLong("base") : 0,
                readLabels(row));
    }

    private static List<Label> readLabels(ResultSet row) throws SQLException {
        Long[] oids = (Long[]) row.getArray("label_oids").getArray();
        String[] texts = (String[]) row.getArray("labels").getArray();
        Long[] stamps = (Long[]) row.getArray("label_stamps").getArray();
        return IntStream.range(0, oids.length)
                .mapToObj(index -> new Label(oids[index], texts[index], stamps[index]))
                .toList();
    }

    /** A number that is new each time that a column is added, altered or dropped. */
    public long columnsStamp() {
        return attributes.stream()
                .mapToLong(attribute -> attribute.stamp().transaction())
                .sum();
    }

    public Optional<Attribute> attribute(String column) {
        return attributes.stream()
                .filter(attribute -> attribute.name().equals(column))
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

    /** The columns of its replica identity index, or else of its primary key, if the log can name rows by them. */
    public List<Attribute> key() {
        return relation().schema().key().orElse(List.of()).stream()
                .map(attributes::get)
                .toList();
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
