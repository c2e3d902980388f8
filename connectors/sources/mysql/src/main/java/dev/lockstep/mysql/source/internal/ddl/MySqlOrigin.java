package dev.lockstep.mysql.source.internal.ddl;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.SchemaCodec;
import dev.lockstep.mysql.ddl.internal.Cascade;
import dev.lockstep.mysql.ddl.internal.MySqlColumn;
import dev.lockstep.mysql.ddl.internal.MySqlTable;
import dev.lockstep.mysql.ddl.internal.MySqlTypeFamily;
import dev.lockstep.mysql.ddl.internal.TextEncoding;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.ReplicaState;
import dev.lockstep.spi.internal.source.TypedTable;
import java.util.Base64;
import java.util.Optional;

/**
 * What a store keeps with a table as its origin, so that each row in the log is read with the columns that it was written with.
 * Stores keep its text for good.
 *
 * @param definition the one that the store's columns come from
 * @param partitioning present if it is by RANGE or LIST, and known
 * @param renames those since that definition, of which there are some only while the table waits for a repair
 * @param lastStatement the transaction of the last statement that it reflects. That is stored before the position moves past the
 *     statement, so after a crash the stream can bring it again.
 * @param replicationMark the server's {@link ReplicaState#mark} when the table was last known to be right
 */
public record MySqlOrigin(
        MySqlTable definition,
        Optional<Partitioning> partitioning,
        Renames renames,
        String lastStatement,
        String replicationMark) {
    private static final String PREFIX = "mysql-table:1:";

    public static MySqlOrigin of(MySqlTable definition, Optional<Partitioning> partitioning, String replicationMark) {
        return new MySqlOrigin(definition, partitioning, Renames.none(definition.name()), "", replicationMark);
    }

    /** The origin of a table that has had a snapshot. */
    public static MySqlOrigin of(TypedTable table) {
        if (isHistory(table)) {
            return DefinitionHistory.parse(table.origin()).replay(table, Long.MAX_VALUE);
        }
        ByteSource in = new ByteSource(Base64.getDecoder().decode(table.origin().substring(PREFIX.length())));
        return new MySqlOrigin(
                readTable(in),
                in.getOptional(() -> Partitioning.read(in)),
                Renames.read(in),
                in.getString(),
                in.getString());
    }

    /** Whether an earlier release has left a {@link DefinitionHistory} in its place. */
    public static boolean isHistory(TypedTable table) {
        return !table.origin().startsWith(PREFIX);
    }

    /** Converts such a history, without the statements after a position, which the stream will bring again. */
    public static MySqlOrigin ofHistory(TypedTable table, BinlogPosition position) {
        return DefinitionHistory.parse(table.origin()).replay(table, position.ordinal());
    }

    public MySqlOrigin with(Renames newRenames, String statement) {
        return new MySqlOrigin(definition, partitioning, newRenames, statement, replicationMark);
    }

    public MySqlOrigin withMark(String mark) {
        return new MySqlOrigin(definition, partitioning, renames, lastStatement, mark);
    }

    public String text() {
        ByteSink out = new ByteSink();
        write(definition, out);
        out.putList(partitioning.stream().toList(), known -> known.write(out));
        renames.write(out);
        out.putString(lastStatement).putString(replicationMark);
        return PREFIX + Base64.getEncoder().encodeToString(out.take());
    }

    private static void write(MySqlTable table, ByteSink out) {
        SchemaCodec.write(table.name(), out);
        out.putList(table.columns(), column -> {
            out.putString(column.name()).putString(column.family().name()).putString(column.typeName());
            out.putList(column.arguments(), out::putString).putByte(column.unsigned() ? 1 : 0);
            write(column.encoding(), out);
            out.putByte(column.nullable() ? 1 : 0)
                    .putByte(column.isCounter() ? 1 : 0)
                    .putString(column.storage().name());
        });
        out.putList(table.key(), out::putString).putString(table.engine());
        write(table.encoding(), out);
        out.putList(
                table.cascades(),
                cascade -> out.putString(cascade.constraint())
                        .putList(cascade.columns(), out::putString)
                        .putByte(cascade.deletes() ? 1 : 0)
                        .putByte(cascade.updates() ? 1 : 0));
    }

    private static void write(TextEncoding encoding, ByteSink out) {
        out.putString(encoding.charset()).putString(encoding.collation());
    }

    private static MySqlTable readTable(ByteSource in) {
        return new MySqlTable(
                SchemaCodec.readName(in),
                in.getList(() -> new MySqlColumn(
                        in.getString(),
                        MySqlTypeFamily.valueOf(in.getString()),
                        in.getString(),
                        in.getList(in::getString),
                        in.getByte() == 1,
                        new TextEncoding(in.getString(), in.getString()),
                        in.getByte() == 1,
                        in.getByte() == 1,
                        MySqlColumn.Storage.valueOf(in.getString()))),
                in.getList(in::getString),
                in.getString(),
                new TextEncoding(in.getString(), in.getString()),
                in.getList(() ->
                        new Cascade(in.getString(), in.getList(in::getString), in.getByte() == 1, in.getByte() == 1)),
                false);
    }
}
