package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.AccessPolicy;
import dev.lockstep.access.internal.TlsIdentity;
import dev.lockstep.core.internal.LiveEngine;
import dev.lockstep.core.internal.store.Closer;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.Buffer;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.Location;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Serves one engine. Close it before the engine. */
public final class GrpcServer implements AutoCloseable {
    private static final int MAX_REQUEST_BYTES = 4 << 20;
    private static final int MAX_HEADER_BYTES = 16 << 10;
    private static final int MAX_CALLS_PER_CONNECTION = 512;

    /** A stream takes another batch only while less than this is waiting to be sent. */
    private static final int UNSENT_BYTES = 64 << 10;

    private static final long PING_SECONDS = 30;

    /**
     * gRPC's logger, which is turned down because it warns with a stack trace of each client that vanishes, unless
     * the program has given it a level. This field keeps it, and so its level, from being garbage collected.
     */
    private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

    private final Closer closer;
    private final Location location;

    private GrpcServer(Closer closer, Location location) {
        this.closer = closer;
        this.location = location;
    }

    /** Without the flag, Arrow would fail in a static initializer, and only once a server starts. */
    public static void requireJvmFlag() {
        Module arrow = BufferAllocator.class.getModule();
        if (!Buffer.class.getModule().isOpen(Buffer.class.getPackageName(), arrow)) {
            throw ErrorCode.BAD_ARGUMENT
                    .error("the JVM does not let Arrow reach the package java.nio, which a Flight server needs")
                    .withNextAction("Start the JVM with --add-opens=java.base/java.nio="
                            + (arrow.isNamed() ? arrow.getName() : "ALL-UNNAMED") + ".");
        }
    }

    /** @param address one that {@code access} has permitted */
    public static GrpcServer start(
            LiveEngine engine,
            InetSocketAddress address,
            AccessPolicy access,
            FlightLimits limits,
            Consumer<String> notices) {
        if (GRPC_LOG.getLevel() == null) {
            GRPC_LOG.setLevel(Level.SEVERE);
        }
        Closer closer = new Closer();
        try {
            BufferAllocator allocator = new RootAllocator();
            closer.add(allocator::close);
            Leases leases = new Leases(limits);
            closer.add(leases::close);
            ExecutorService threads = newThreads();
            closer.add(() -> awaitEnd(threads));

            CallRunner calls = new CallRunner(threads, allocator, limits, notices);
            SqlProducer producer = new SqlProducer(
                    calls,
                    new Statements(engine, leases, limits.budget()),
                    new Discovery(engine.folder(), limits),
                    new DeltaSubscriptions(engine, limits.subscribers()));
            FlightServer server =
                    build(address, access, allocator, producer, threads, new UploadLimiter(limits.lease()));
            closer.add(() -> stop(calls, engine, server));
            server.start();
            return new GrpcServer(closer, server.getLocation());
        } catch (IOException e) {
            closer.closeAfter(e);
            throw ErrorCode.ADDRESS_UNAVAILABLE.error("cannot listen on " + address.getHostString() + ":"
                    + address.getPort() + ": "
                    + Objects.requireNonNullElse(e.getCause(), e).getMessage());
        } catch (RuntimeException | Error e) {
            closer.closeAfter(e);
            throw e;
        }
    }

    /**
     * The threads of the calls. They are never interrupted, since that would close the engine's files. gRPC still submits clean-up
     * tasks after the pool has shut down, and those run on gRPC's own threads.
     */
    private static ExecutorService newThreads() {
        return new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                1,
                TimeUnit.MINUTES,
                new SynchronousQueue<>(),
                task -> new Thread(task, "lockstep-flight"),
                (task, pool) -> task.run());
    }

    private static FlightServer build(
            InetSocketAddress address,
            AccessPolicy access,
            BufferAllocator allocator,
            SqlProducer producer,
            ExecutorService threads,
            UploadLimiter uploads) {
        String host = address.getAddress().getHostAddress();
        Consumer<NettyServerBuilder> transport = netty -> netty.intercept(uploads)
                .maxConcurrentCallsPerConnection(MAX_CALLS_PER_CONNECTION)
                .keepAliveTime(PING_SECONDS, TimeUnit.SECONDS)
                .keepAliveTimeout(PING_SECONDS, TimeUnit.SECONDS);
        FlightServer.Builder builder = FlightServer.builder(
                        allocator, Location.forGrpcInsecure(host, address.getPort()), producer)
                .executor(threads)
                .middleware(CallerHeaders.KEY, CallerHeaders.of(access))
                .maxInboundMessageSize(MAX_REQUEST_BYTES)
                .setMaxHeaderListSize(MAX_HEADER_BYTES)
                .backpressureThreshold(UNSENT_BYTES)
                .transportHint("grpc.builderConsumer", transport);
        if (access.tls().isEmpty()) {
            return builder.build();
        }
        TlsIdentity tls = access.tls().get();
        try {
            return builder.location(Location.forGrpcTls(host, address.getPort()))
                    .useTls(tls.certificateFile().toFile(), tls.keyFile().toFile())
                    .build();
        } catch (IOException | IllegalArgumentException e) {
            throw ErrorCode.FILE_UNREADABLE
                    .error("Flight cannot use the key, which must be RSA or EC: " + e.getMessage())
                    .with(Fact.FILE, tls.keyFile());
        }
    }

    /** Its URL, with the port that it got. */
    public String url() {
        return location.getUri().toString();
    }

    private static void stop(CallRunner calls, LiveEngine engine, FlightServer server) {
        calls.endAll();
        // Wakes the idle subscriptions, which then find that they must end.
        engine.publishSignal().signal();
        try {
            server.close();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void awaitEnd(ExecutorService threads) {
        threads.shutdown();
        try {
            threads.awaitTermination(Long.MAX_VALUE, TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Ends each open stream with ENGINE_STOPPED. */
    @Override
    public void close() {
        closer.close();
    }
}
