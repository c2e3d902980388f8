package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Sends requests to the engine that is running on a store. */
final class ControlClient implements Control {
    /** An engine holds the lock for a while before it listens, and after. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Path folder;
    private final Wire wire;
    private final Consumer<String> notices;

    private ControlClient(Path folder, Wire wire, Consumer<String> notices) {
        this.folder = folder;
        this.wire = wire;
        this.notices = notices;
    }

    /** Uses the running engine, or else {@code stopped}, which takes the store's lock. */
    static <T> T connectOr(Path folder, Consumer<String> notices, Function<Control, T> running, Supplier<T> stopped) {
        for (long attempt = 0; ; attempt++) {
            Optional<Wire> wire = connect(folder);
            if (wire.isPresent()) {
                return running.apply(new ControlClient(folder, wire.get(), notices));
            }
            try {
                return stopped.get();
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.STORE_LOCKED || attempt >= PATIENCE.dividedBy(PAUSE)) {
                    throw e;
                }
                if (attempt == 0) {
                    notices.accept("Waiting, because " + e.getMessage() + ".");
                }
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    /** Reaches the running engine, if there is one and it takes this user's commands. */
    static Optional<Control> ifReachable(Path folder) {
        return Files.isExecutable(new StoreFolder(folder).control())
                ? connect(folder).map(wire -> new ControlClient(folder, wire, notice -> {}))
                : Optional.empty();
    }

    private static Optional<Wire> connect(Path folder) {
        Path control = new StoreFolder(folder).control();
        if (Files.isDirectory(control) && !Files.isExecutable(control)) {
            throw ErrorCode.FILE_UNREADABLE
                    .error("only the user who runs the engine can give it commands")
                    .with(Fact.FILE, control);
        }
        try {
            return Files.exists(Wire.socketIn(folder))
                    ? Optional.of(new Wire(Wire.withAddress(folder, SocketChannel::open)))
                    : Optional.empty();
        } catch (IOException e) {
            // An engine that was killed leaves its socket behind.
            return Optional.empty();
        }
    }

    @Override
    public String send(Request request) {
        try {
            wire.send(request.verb().name(), body -> body.putList(request.words(), body::putString));
            Wire.Message reply = wire.receive();
            for (; reply.kind().equals(Wire.NOTICE); reply = wire.receive()) {
                notices.accept(reply.body().getString());
            }
            if (reply.kind().equals(Wire.ERROR)) {
                throw ErrorCodec.read(reply.body());
            }
            return reply.body().getString();
        } catch (IOException e) {
            throw stopped(folder);
        }
    }

    static LockstepException stopped(Path folder) {
        return ErrorCode.ENGINE_STOPPED.error("the command was cut short").with(Fact.FILE, folder);
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public void stop() {
        close();
    }

    @Override
    public void close() {
        wire.close();
    }
}
