package dev.lockstep.debezium.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.replication.PGReplicationConnection;
import org.postgresql.replication.PGReplicationStream;
import org.postgresql.replication.fluent.ChainedStreamBuilder;
import org.postgresql.replication.fluent.logical.ChainedLogicalStreamBuilder;

/**
 * Carries through Debezium two facts that pgoutput sends and Debezium drops: a table's OID, and which columns identify
 * an old row. Names alone cannot tell whose change an event is, since tables can be renamed, swapped and replaced.
 *
 * <p>It writes them into the names of each Relation message, so they reach a record in step with the log. The schema
 * {@code public} becomes {@code 16384:public}, and the key column {@code id} becomes {@code k0:id}. The number keeps
 * apart names that differ only in case, which Debezium would refuse.
 */
final class LabelledStream {
    private static final byte RELATION = 'R';
    private static final char IDENTIFYING = 'k';
    private static final char SEPARATOR = ':';

    /** The way from a connection to its stream. */
    private static final List<Class<?>> STEPS = List.of(
            BaseConnection.class,
            PGReplicationConnection.class,
            ChainedStreamBuilder.class,
            ChainedLogicalStreamBuilder.class,
            PGReplicationStream.class);

    private LabelledStream() {}

    static Connection on(Connection connection) {
        return (Connection) wrap(connection);
    }

    static long tableOf(String schema) {
        return Long.parseLong(schema, 0, schema.indexOf(SEPARATOR), 10);
    }

    static boolean identifiesRows(String column) {
        return column.charAt(0) == IDENTIFYING;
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
        copyName(in, out, Long.toString(table) + SEPARATOR);
        copyName(in, out, "");
        // The replica identity, then the number of columns.
        int columns = in.getShort(in.position() + 1);
        copy(in, out, 1 + Short.BYTES);
        for (int i = 0; i < columns; i++) {
            char role = (in.get(in.position()) & 1) == 1 ? IDENTIFYING : 'c';
            copy(in, out, 1);
            copyName(in, out, role + Integer.toString(i) + SEPARATOR);
            // The type and its modifier.
            copy(in, out, 2 * Integer.BYTES);
        }
        return ByteBuffer.wrap(out.toByteArray());
    }

    private static void copyName(ByteBuffer in, ByteArrayOutputStream out, String label) {
        out.writeBytes(label.getBytes(UTF_8));
        byte next;
        do {
            next = in.get();
            out.write(next);
        } while (next != 0);
    }

    private static void copy(ByteBuffer in, ByteArrayOutputStream out, int count) {
        for (int i = 0; i < count; i++) {
            out.write(in.get());
        }
    }
}
