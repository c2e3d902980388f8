package dev.lockstep.format.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.format.internal.row.ByteSink;
import dev.lockstep.format.internal.row.ByteSource;
import dev.lockstep.format.internal.row.ErrorCodec;
import org.junit.jupiter.api.Test;

class LockstepExceptionTest {
    private final LockstepException error = ErrorCode.SQL_INVALID
            .error("no column x")
            .with(Fact.VIEW, "revenue")
            .with(Fact.LINE, 3)
            .with(Fact.EXCERPT, "SELECT x\n       ^");

    @Test
    void aLogShowsTheCodeAndTheFacts() {
        assertThat(error).hasMessage("SQL_INVALID: no column x (line: 3, view: revenue)");
        assertThat(ErrorCode.ENGINE_STOPPED.error("it is closed")).hasMessage("ENGINE_STOPPED: it is closed");
    }

    @Test
    void theReportShowsEachOnce() {
        assertThat(error.withNextAction("Add it.").copy().report()).isEqualTo("""
                SQL_INVALID: no column x
                  line: 3
                  excerpt: SELECT x
                                  ^
                  view: revenue
                  next: Add it.""");
    }

    @Test
    void whatIsStoredOrWrappedIsThePlainMessage() {
        ByteSink stored = new ByteSink();
        ErrorCodec.write(error, stored);

        assertThat(ErrorCodec.read(new ByteSource(stored.take())).plainMessage())
                .isEqualTo("no column x");
        assertThat(LockstepException.plainMessageOf(error)).isEqualTo("no column x");
        assertThat(LockstepException.plainMessageOf(new IllegalStateException("other")))
                .isEqualTo("other");
    }
}
