package dev.lockstep.mysql.source.internal.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.LockstepException;
import dev.lockstep.testing.ScratchMySql;
import org.junit.jupiter.api.Test;

class MySqlServerRequirementsTest {
    @Test
    void aFilteredLogIsRefusedEvenIfItHoldsTheTablesDatabase() {
        try (ScratchMySql server = ScratchMySql.start("--binlog-ignore-db=mysql");
                MySqlSession session = MySqlSession.open(
                        MySqlAddress.parse(server.createDatabase().url()))) {
            LockstepException refusal =
                    catchThrowableOfType(LockstepException.class, () -> MySqlServerRequirements.check(session));

            assertThat(refusal.code()).isEqualTo(ErrorCode.SOURCE_SETUP);
            assertThat(refusal.report()).contains("binlog_ignore_db");
        }
    }
}
