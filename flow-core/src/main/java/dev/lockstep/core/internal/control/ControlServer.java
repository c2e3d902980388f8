package dev.lockstep.core.internal.control;

import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.Threads;
import dev.lockstep.core.internal.catalog.SourceAccess;
import dev.lockstep.core.internal.store.StoreFolder;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.format.internal.file.Disk;
import dev.lockstep.format.internal.file.Job;
import dev.lockstep.format.internal.row.ErrorCodec;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Takes commands for a running engine on a Unix socket, in a folder that only the engine's user can enter. */
public final class ControlServer implements AutoCloseable {
    private static final int QUEUED_NOTICES = 256;
    private static final long POLL_MILLIS = 10;

    private final LiveEngine engine;
    private final Supplier<SourceAccess> sources;
    private final ServerSocketChannel listener;
    private final Thread acceptor = new Thread(this::acceptUntilClosed, "lockstep-control");
    private final Map<Thread, Wire> connections = new ConcurrentHashMap<>();

    private ControlServer(LiveEngine engine, Supplier<SourceAccess> sources, ServerSocketChannel listener) {
        this.engine = engine;
        this.sources = sources;
        this.listener = listener;
    }

    /** Where the file system has no sockets, it says so, and the engine runs without. */
    public static Optional<ControlServer> start(
            LiveEngine engine, Supplier<SourceAccess> sources, Consumer<String> notices) {
        Path control = new StoreFolder(engine.folder()).control();
        Disk.delete(control);
        try {
            Files.createDirectory(
                    control, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            ControlServer server = new ControlServer(engine, sources, listen(engine.folder()));
            server.acceptor.start();
            return Optional.of(server);
        } catch (IOException | UnsupportedOperationException e) {
            notices.accept("Commands will work only while the engine is stopped, since it cannot make its socket: "
                    + e.getMessage());
            return Optional.empty();
        }
    }

    private static ServerSocketChannel listen(Path folder) throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            Wire.withAddress(folder, channel::bind);
            Files.setPosixFilePermissions(Wire.socketIn(folder), PosixFilePermissions.fromString("rw-------"));
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private void acceptUntilClosed() {
        while (listener.isOpen()) {
            try {
                Wire wire = new Wire(listener.accept());
                Thread thread = new Thread(() -> serve(wire), "lockstep-command");
                connections.put(thread, wire);
                thread.start();
            } catch (IOException e) {
                // It is closed, or out of file descriptors for the moment.
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
            }
        }
    }

    private void serve(Wire wire) {
        try (wire;
                Session session = Session.visiting(engine, sources)) {
            while (listener.isOpen()) {
                try {
                    answer(wire, session, requestOf(wire.receive()));
                } catch (LockstepException e) {
                    wire.send(Wire.ERROR, body -> ErrorCodec.write(e, body));
                } catch (RuntimeException e) {
                    wire.send(Wire.ERROR, body -> ErrorCodec.write(LockstepException.ofBug(e), body));
                }
            }
        } catch (IOException e) {
            // The caller has gone. What it asked for goes on without it.
        } finally {
            connections.remove(Thread.currentThread());
        }
    }

    private static Request requestOf(Wire.Message message) {
        Request.Verb verb = Stream.of(Request.Verb.values())
                .filter(known -> known.name().equals(message.kind()))
                .findAny()
                .orElseThrow(() -> ErrorCode.BAD_ARGUMENT.error(
                        "the running engine is of a release that lacks this command; restart it"));
        return new Request(verb, message.body().getList(message.body()::getString));
    }

    /** The request has a thread of its own, so that a caller who is slow to take notices holds nothing up. */
    private void answer(Wire wire, Session session, Request request) throws IOException {
        if (request.isBrief()) {
            String answer = session.send(request);
            wire.send(Wire.ANSWER, body -> body.putString(answer));
            return;
        }
        BlockingQueue<String> notices = new ArrayBlockingQueue<>(QUEUED_NOTICES);
        Runnable stopListening = engine.listen(notices::offer);
        Job<String> job = Job.start(task -> new Thread(task, "lockstep-request").start(), () -> session.send(request));
        try {
            while (!job.isDone() || !notices.isEmpty()) {
                String notice = notices.poll();
                if (notice == null) {
                    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
                } else {
                    wire.send(Wire.NOTICE, body -> body.putString(notice));
                }
            }
        } finally {
            stopListening.run();
            job.awaitEnd();
        }
        String answer = job.await();
        wire.send(Wire.ANSWER, body -> body.putString(answer));
    }

    /** Also stops the engine's own work, since requests may be waiting for it. */
    @Override
    public void close() {
        Path control = new StoreFolder(engine.folder()).control();
        Disk.attempt(control, () -> {
            listener.close();
            return true;
        });
        Threads.join(acceptor);
        engine.stop();
        connections.forEach((thread, wire) -> {
            wire.close();
            Threads.join(thread);
        });
        Disk.delete(control);
    }
}
