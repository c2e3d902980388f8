package dev.lockstep.mysql.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.mysql.source.internal.server.BinlogPosition;
import dev.lockstep.mysql.source.internal.server.MySqlAddress;
import dev.lockstep.mysql.source.internal.server.MySqlHosts;
import dev.lockstep.mysql.source.internal.server.MySqlSession;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.testing.ScratchMySql;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerMonitorTest {
    @Test
    void theBacklogIsTheBytesOfTheLogAfterThePosition() {
        ScratchMySql.Database database = ScratchMySql.shared().createDatabase();
        MySqlAddress address = MySqlAddress.parse(database.url());
        SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
        try (MySqlSession session = MySqlSession.open(address);
                ServerMonitor watch = new ServerMonitor(new MySqlHosts(List.of(address)), monitor)) {
            watch.follow(address);
            database.execute("CREATE TABLE notes (note longtext)");
            watch.reached(BinlogPosition.current(session));
            String insert = "INSERT INTO notes VALUES (REPEAT('x', 1000000));";
            database.execute(insert + "FLUSH BINARY LOGS;" + insert + "FLUSH BINARY LOGS;" + insert);

            await().untilAsserted(() -> assertThat(monitor.read().backlog())
                    .hasValueSatisfying(backlog -> assertThat(backlog.amount()).isBetween(3_000_000L, 3_003_000L)));
        }
    }
}
