package dev.lockstep.mysql.source.internal.log;

import com.github.luben.zstd.ZstdInputStream;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.zip.InflaterInputStream;

/** Decompresses the compressed binlog events of MySQL and MariaDB. */
final class Compression {
    private Compression() {}

    /** The rest of one of MariaDB's compressed events: the width of a length, that length, and zlib. */
    static byte[] inflate(ByteBuffer rest) {
        LogEvent.skip(rest, rest.get() & 0x07);
        try (InputStream in = new InflaterInputStream(streamOf(rest))) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    /** Hands over the events in one of MySQL's payloads, with only one unpacked at a time. */
    static void unpack(LogEvent payload, Consumer<LogEvent> events) {
        ByteBuffer body = payload.body();
        // The header's fields are each a type, a length and a value. The server only ever writes zstd.
        while (LogEvent.packed(body) != 0) {
            LogEvent.skip(body, LogEvent.packed(body));
        }
        try (DataInputStream in = new DataInputStream(new ZstdInputStream(streamOf(body)))) {
            for (byte[] header = in.readNBytes(LogEvent.HEADER_BYTES);
                    header.length > 0;
                    header = in.readNBytes(LogEvent.HEADER_BYTES)) {
                byte[] event = Arrays.copyOf(header, LogEvent.lengthIn(header, 0));
                in.readFully(event, header.length, event.length - header.length);
                events.accept(new LogEvent(event, 0, event.length));
            }
        } catch (IOException e) {
            throw damaged(e);
        }
    }

    private static InputStream streamOf(ByteBuffer rest) {
        return new ByteArrayInputStream(LogEvent.take(rest, rest.remaining()));
    }

    private static LockstepException damaged(IOException cause) {
        return ErrorCode.EVENT_MALFORMED.error(
                "a compressed event of the binary log is damaged: " + cause.getMessage(), cause);
    }
}
