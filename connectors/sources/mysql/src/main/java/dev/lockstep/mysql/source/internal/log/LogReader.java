package dev.lockstep.mysql.source.internal.log;

import dev.lockstep.database.internal.StopSignal;
import dev.lockstep.database.internal.StreamRestart;
import dev.lockstep.debezium.engine.internal.PassedProperties;
import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.ServerProduct;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Opens streams of one server's log. */
public record LogReader(
        MySqlAddress address, ServerProduct product, PassedProperties passed, Path scratch, StopSignal stop) {
    private static final Duration LONGEST_WAIT = Duration.ofMillis(100);

    public LogStream open(BinlogPosition start) {
        return new LogStream(address, product, start, passed, scratch);
    }

    /** Feeds an assembler a stretch of the log that is already written, beside the stream that is followed. */
    public void readUntil(BinlogPosition end, BinlogAssembler assembler) {
        readWhile(position -> position.isBefore(end), assembler);
    }

    /** The same, up to the first position that fails a test. */
    public void readWhile(Predicate<BinlogPosition> goesOn, BinlogAssembler assembler) {
        BooleanSupplier wantsMore = () -> !assembler.isBetweenTransactions() || goesOn.test(assembler.position());
        while (wantsMore.getAsBoolean()) {
            try (LogStream log = open(assembler.position())) {
                while (wantsMore.getAsBoolean()) {
                    stop.throwIfRequested();
                    log.poll(
                            LONGEST_WAIT,
                            event -> {
                                if (wantsMore.getAsBoolean()) {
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
