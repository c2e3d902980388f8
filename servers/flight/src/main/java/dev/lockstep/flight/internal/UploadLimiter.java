package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Principal;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.format.error.LockstepException;
import io.grpc.Context;
import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.flight.CallStatus;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.grpc.StatusUtils;
import org.apache.arrow.flight.impl.FlightServiceGrpc;

/**
 * Bounds the DoPut calls, by which clients bind parameters. Arrow gives each a thread before the producer sees it, and would
 * wait for the client for ever. They take no permit, so that idle ones cannot keep queries from running.
 */
final class UploadLimiter implements ServerInterceptor {
    static final int MAX_OPEN = 32;

    private final Semaphore places = new Semaphore(MAX_OPEN);
    private final Duration lease;

    UploadLimiter(Duration lease) {
        this.lease = lease;
    }

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        if (!call.getMethodDescriptor().getFullMethodName().equals(FlightServiceGrpc.SERVICE_NAME + "/DoPut")) {
            return next.startCall(call, headers);
        }
        Upload<Q, A> upload = new Upload<>(call);
        if (!places.tryAcquire()) {
            upload.end(ErrorCode.SERVER_BUSY
                    .error("too many clients are sending parameters")
                    .with(Fact.LIMIT, MAX_OPEN + " at once"));
            return new ServerCall.Listener<>() {};
        }
        CompletableFuture<Boolean> isLate =
                new CompletableFuture<Boolean>().completeOnTimeout(true, lease.toNanos(), TimeUnit.NANOSECONDS);
        CompletableFuture<?> unused = isLate.thenAccept(late -> {
            places.release();
            if (late) {
                upload.end(ErrorCode.LEASE_EXPIRED
                        .error("the client has not sent its parameters within --flight-lease")
                        .with(Fact.LIMIT, lease.toMillis() + " ms"));
            }
        });
        return new SimpleForwardingServerCallListener<>(next.startCall(upload, headers)) {
            @Override
            public void onCancel() {
                isLate.complete(false);
                super.onCancel();
            }

            /** A late upload is reported as cancelled, because only that wakes Arrow's thread that waits for the client. */
            @Override
            public void onComplete() {
                if (isLate.complete(false)) {
                    super.onComplete();
                } else {
                    super.onCancel();
                }
            }
        };
    }

    /** Arrow's own wait for the first message outlasts the call, and only an interrupt ends it. No file is open meanwhile. */
    static void awaitDescriptor(FlightStream upload) {
        FutureTask<FlightDescriptor> wait = new FutureTask<>(upload::getDescriptor);
        Context.current().addListener(ended -> wait.cancel(true), Runnable::run);
        wait.run();
        if (wait.isCancelled()) {
            boolean unused = Thread.interrupted();
            throw CallStatus.CANCELLED.toRuntimeException();
        }
    }

    /** A call that the timer may end while the producer's thread uses it. */
    private static final class Upload<Q, A> extends SimpleForwardingServerCall<Q, A> {
        private boolean isClosed;

        Upload(ServerCall<Q, A> call) {
            super(call);
        }

        void end(LockstepException error) {
            Throwable status = StatusUtils.toGrpcException(FlightErrors.of(error, Principal.NOBODY));
            close(Status.fromThrowable(status), Status.trailersFromThrowable(status));
        }

        @Override
        public synchronized void sendHeaders(Metadata headers) {
            if (!isClosed) {
                super.sendHeaders(headers);
            }
        }

        @Override
        public synchronized void sendMessage(A message) {
            if (!isClosed) {
                super.sendMessage(message);
            }
        }

        @Override
        public synchronized void close(Status status, Metadata trailers) {
            if (!isClosed) {
                isClosed = true;
                super.close(status, trailers);
            }
        }
    }
}
