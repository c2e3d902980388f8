package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.debezium.engine.internal.Restart;
import dev.lockstep.debezium.engine.internal.StopSignal;
import dev.lockstep.mysql.source.internal.server.Address;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.Product;
import java.nio.file.Path;

/** Opens streams of one server's log. */
public record LogReader(Address address, Product product, PassedProperties passed, Path scratch, StopSignal stop) {
    public LogStream open(Position start) {
        return new LogStream(address, product, start, passed, scratch);
    }

    /** Feeds an assembler a stretch of the log that is already written, beside the stream that is followed. */
    public void readUntil(Position end, TransactionAssembler assembler) {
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
            } catch (Restart e) {
                assembler.rewind();
            }
        }
    }
}
