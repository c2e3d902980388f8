package dev.lockstep.postgres.source.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.postgres.client.internal.PostgresClient;
import dev.lockstep.postgres.source.internal.row.SentColumn;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Oid;
import org.postgresql.replication.PGReplicationConnection;
import org.postgresql.replication.PGReplicationStream;
import org.postgresql.replication.fluent.ChainedStreamBuilder;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * Rewrites pgoutput's Relation messages, to get through Debezium what it would drop or convert: a table's OID, which
 * columns identify an old row, and each value's own text. The OID is needed because tables can be renamed, swapped and
 * replaced.
 *
 * <p>The facts go into the names, so they reach a record in step with the log. The schema {@code public} becomes
 * {@code 16384:public}, and a column's name becomes that of a {@link SentColumn}. Its type becomes text, which
 * Debezium leaves unparsed.
 */
final class RelationMessageRewriter {
    private static final byte RELATION = 'R';
    private static final int NO_MODIFIER = -1;
    private static final char SEPARATOR = ':';

    /** The driver's interfaces that lead from a connection to its stream. Each gets a proxy. */
    private static final List<Class<?>> STEPS = List.of(
            BaseConnection.class,
            PGReplicationConnection.class,
            ChainedStreamBuilder.class,
            ChainedLogicalStreamBuilder.class,
            PGReplicationStream.class);

    private RelationMessageRewriter() {}

    static Connection on(Connection connection) {
        return (Connection) wrap(connection);
    }

    static long tableOf(String schema) {
        return Long.parseLong(schema, 0, schema.indexOf(SEPARATOR), 10);
    }

    static String withoutLabel(String name) {
        return name.substring(name.indexOf(SEPARATOR) + 1);
    }

    private static Object wrap(Object target) {
        for (Class<?> step : STEPS) {
            if (step.isInstance(target)) {
                return Proxies.of(step, (self, method, arguments) -> intercept(target, method, arguments));
            }
        }
        return target;
    }

    private static @Nullable Object intercept(Object target, Method method, Object[] arguments) throws Throwable {
        if (method.getName().equals("withSlotOption") && arguments[0].equals("publication_names")) {
            // Debezium leaves the name bare, and the server would fold its case.
            arguments[1] = PostgresClient.quote((String) arguments[1]);
        }
        Object result = Proxies.forward(target, method, arguments);
        if (result instanceof ByteBuffer message) {
            return message.hasRemaining() && message.get(message.position()) == RELATION ? label(message) : message;
        }
        return result == null ? null : wrap(result);
    }

    private static ByteBuffer label(ByteBuffer in) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        long table = Integer.toUnsignedLong(in.getInt(in.position() + 1));
        copy(in, out, 1 + Integer.BYTES);
        writeName(out, Long.toString(table) + SEPARATOR + readName(in));
        writeName(out, readName(in));
        // The replica identity, then the number of columns.
        int columns = in.getShort(in.position() + 1);
        copy(in, out, 1 + Short.BYTES);
        for (int i = 0; i < columns; i++) {
            boolean identifiesRows = (in.get(in.position()) & 1) == 1;
            copy(in, out, 1);
            SentColumn column =
                    new SentColumn(readName(in), identifiesRows, Integer.toUnsignedLong(in.getInt()), in.getInt());
            writeName(out, column.field(i));
            out.writeBytes(ByteBuffer.allocate(2 * Integer.BYTES)
                    .putInt(Oid.TEXT)
                    .putInt(NO_MODIFIER)
                    .array());
        }
        return ByteBuffer.wrap(out.toByteArray());
    }

    private static String readName(ByteBuffer in) {
        ByteArrayOutputStream name = new ByteArrayOutputStream();
        for (byte next = in.get(); next != 0; next = in.get()) {
            name.write(next);
        }
        return name.toString(UTF_8);
    }

    private static void writeName(ByteArrayOutputStream out, String name) {
        out.writeBytes(name.getBytes(UTF_8));
        out.write(0);
    }

    private static void copy(ByteBuffer in, ByteArrayOutputStream out, int count) {
        for (int i = 0; i < count; i++) {
            out.write(in.get());
        }
    }
}
