package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StreamRestart;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.file.Path;

/** Opens streams of one server's log. */
public record LogReader(
        MySqlAddress address, ServerProduct product, PassedProperties passed, Path scratch, StopSignal stop) {
    public LogStream open(BinlogPosition start) {
        return new LogStream(address, product, start, passed, scratch);
    }

    /** Feeds an assembler a stretch of the log that is already written, beside the stream that is followed. */
    public void readUntil(BinlogPosition end, BinlogAssembler assembler) {
        while (assembler.position().isBefore(end)) {
            try (LogStream log = open(assembler.position())) {
                while (assembler.position().isBefore(end)) {
                    stop.throwIfRequested();
                    log.poll(
                            event -> {
                                if (assembler.position().isBefore(end)) {
                                    assembler.accept(event);
                                }
                            },
                            () -> {});
                }
            } catch (StreamRestart e) {
                assembler.rewind();
            }
        }
    }
}
