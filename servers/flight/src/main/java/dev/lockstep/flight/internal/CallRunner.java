package dev.lockstep.flight.internal;

import dev.lockstep.access.internal.Caller;
import dev.lockstep.access.internal.Principal;
import dev.lockstep.format.error.ErrorClass;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.flight.FlightProducer.CallContext;
import org.apache.arrow.flight.FlightProducer.ServerStreamListener;
import org.apache.arrow.flight.FlightRuntimeException;
import org.apache.arrow.memory.BufferAllocator;

/** Carries out the calls of one server: it admits them, gives each stream a thread, and turns failures into statuses. */
final class CallRunner {
    private final ExecutorService threads;
    private final BufferAllocator allocator;
    private final FlightLimits limits;
    private final Admission admission;
    private final Consumer<String> notices;
    private volatile boolean isEnding;

    CallRunner(ExecutorService threads, BufferAllocator allocator, FlightLimits limits, Consumer<String> notices) {
        this.threads = threads;
        this.allocator = allocator;
        this.limits = limits;
        this.admission = new Admission(limits);
        this.notices = notices;
    }

    BufferAllocator allocator() {
        return allocator;
    }

    <T> T answer(CallContext context, Function<CallerHeaders, T> answer) {
        CallerHeaders headers = CallerHeaders.of(context);
        try {
            return answer.apply(headers);
        } catch (RuntimeException | Error e) {
            throw statusOf(e, headers.caller());
        }
    }

    /** Answers while holding a permit, for a call that plans a query. */
    <T> T answerInTurn(CallContext context, Function<CallerHeaders, T> answer) {
        return answer(context, headers -> {
            try (Admission.Permit unused = admission.enter(this::requireServing)) {
                return answer.apply(headers);
            }
        });
    }

    /**
     * Runs a stream on a thread of its own and returns at once, because gRPC delivers its ready and cancel callbacks only after
     * the producer's method has returned. The stream's resources are released before its client sees the end.
     */
    void stream(CallContext context, ServerStreamListener listener, Consumer<BatchStream> body) {
        Caller caller = CallerHeaders.of(context).caller();
        BatchStream batches = new BatchStream(listener, allocator, caller, admission, limits);
        batches.endOn(this::requireServing);
        threads.execute(() -> {
            try (batches) {
                batches.check();
                body.accept(batches);
                batches.flush();
            } catch (RuntimeException | Error e) {
                listener.error(statusOf(e, caller));
                return;
            }
            listener.completed();
        });
    }

    private void requireServing() {
        if (isEnding) {
            throw ErrorCode.ENGINE_STOPPED.error("the server is stopping");
        }
    }

    void endAll() {
        isEnding = true;
    }

    private FlightRuntimeException statusOf(Throwable thrown, Caller caller) {
        if (thrown instanceof FlightRuntimeException status) {
            return status;
        }
        LockstepException error = catalogued(thrown);
        if (error.code().errorClass() == ErrorClass.BUG) {
            notices.accept("A Flight call failed with " + error.report());
        }
        try {
            return FlightErrors.of(error, caller.current());
        } catch (LockstepException revoked) {
            return FlightErrors.of(revoked, Principal.NOBODY);
        }
    }

    private static LockstepException catalogued(Throwable thrown) {
        if (thrown instanceof LockstepException error) {
            return error;
        } else if (thrown instanceof OutOfMemoryError) {
            return ErrorCode.MEMORY_EXHAUSTED.error("out of memory");
        }
        return thrown instanceof RuntimeException bug
                ? LockstepException.ofBug(bug)
                : ErrorCode.INTERNAL.error(thrown.toString());
    }
}
