package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.core.status.Health;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.row.ErrorCodec;
import dev.lockstep.spi.Notices;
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
public final class ControlClient implements Control {
    /** How long to wait for a locked store. An engine that is starting or stopping holds the lock but has no socket. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final Duration PAUSE = Duration.ofMillis(100);

    private final Path folder;
    private final ControlConnection connection;
    private final Consumer<String> notices;

    private ControlClient(Path folder, ControlConnection connection, Consumer<String> notices) {
        this.folder = folder;
        this.connection = connection;
        this.notices = notices;
    }

    /** Uses the running engine, or else {@code stopped}, which takes the store's lock. */
    static <T> T connectOr(
            Path folder,
            Consumer<String> notices,
            Cancellation cancellation,
            Function<Control, T> running,
            Supplier<T> stopped) {
        for (long attempt = 0; ; attempt++) {
            Optional<ControlConnection> connection = connect(folder);
            if (connection.isPresent()) {
                cancellation.onCancel(connection.get()::close);
                return running.apply(new ControlClient(folder, connection.get(), notices));
            }
            try {
                return stopped.get();
            } catch (LockstepException e) {
                if (e.code() != ErrorCode.STORE_LOCKED || attempt >= PATIENCE.dividedBy(PAUSE)) {
                    throw e;
                }
                if (attempt == 0) {
                    notices.accept("Waiting, because " + e.plainMessage() + ".");
                }
                LockSupport.parkNanos(PAUSE.toNanos());
                if (cancellation.isCancelled()) {
                    throw cutShort(folder);
                }
            }
        }
    }

    /** Gives nothing if no engine is running, or if it does not answer this user. One of another release gets a warning. */
    public static Optional<Health> status(Path folder, Notices notices) {
        if (!Files.isExecutable(new StoreFolder(folder).control())) {
            return Optional.empty();
        }
        try (ControlConnection connection = connect(folder).orElse(null)) {
            return Optional.ofNullable(connection)
                    .map(open -> new ControlClient(folder, open, notice -> {}).send(ControlRequest.STATUS))
                    .map(AnswerCodec::readStatus);
        } catch (LockstepException e) {
            if (e.code() != ErrorCode.ENGINE_STOPPED) {
                notices.warn("Only the views are shown, because " + e.plainMessage() + ".");
            }
            return Optional.empty();
        }
    }

    private static Optional<ControlConnection> connect(Path folder) {
        Path control = new StoreFolder(folder).control();
        if (Files.isDirectory(control) && !Files.isExecutable(control)) {
            throw ErrorCode.FILE_UNREADABLE
                    .error("only the user who runs the engine can give it commands")
                    .with(Fact.FILE, control);
        }
        try {
            return Files.exists(ControlConnection.socketIn(folder))
                    ? Optional.of(new ControlConnection(ControlConnection.withAddress(folder, SocketChannel::open)))
                    : Optional.empty();
        } catch (IOException e) {
            // An engine that was killed leaves its socket behind.
            return Optional.empty();
        }
    }

    @Override
    public String send(ControlRequest request) {
        if (request.verb() == ControlRequest.Verb.ACTIVATE) {
            // An engine of another release answers before it has read a large flow, and both sides would wait to write.
            send(ControlRequest.PING);
        }
        try {
            connection.send(request.verb().name(), body -> body.putList(request.words(), body::putString));
            while (true) {
                ControlConnection.Message reply = connection.receive();
                switch (reply.kind()) {
                    case ControlConnection.NOTICE -> notices.accept(reply.body().getString());
                    case ControlConnection.WARNING ->
                        Notices.of(notices).warn(reply.body().getString());
                    case ControlConnection.ERROR -> throw ErrorCodec.read(reply.body());
                    default -> {
                        return reply.body().getString();
                    }
                }
            }
        } catch (IOException e) {
            throw cutShort(folder);
        }
    }

    public static LockstepException cutShort(Path folder) {
        return ErrorCode.ENGINE_STOPPED.error("the command was cut short").with(Fact.FILE, folder);
    }

    @Override
    public boolean isRemote() {
        return true;
    }

    @Override
    public void close() {
        connection.close();
    }
}
