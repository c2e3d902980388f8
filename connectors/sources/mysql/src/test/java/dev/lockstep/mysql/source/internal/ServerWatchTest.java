package dev.lockstep.mysql.source.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lockstep.mysql.source.internal.server.Address;
import dev.lockstep.mysql.source.internal.server.Position;
import dev.lockstep.mysql.source.internal.server.Session;
import dev.lockstep.spi.source.SourceMonitor;
import dev.lockstep.testing.ScratchMySql;
import java.time.Clock;
import org.junit.jupiter.api.Test;

class ServerWatchTest {
    @Test
    void theBacklogIsTheBytesOfTheLogAfterThePosition() {
        ScratchMySql.Database database = ScratchMySql.shared().createDatabase();
        Address address = Address.parse(database.url());
        SourceMonitor monitor = new SourceMonitor(Clock.systemUTC());
        try (Session session = Session.open(address);
                ServerWatch watch = new ServerWatch(address, monitor)) {
            database.execute("CREATE TABLE notes (note longtext)");
            watch.reached(Position.current(session));
            String insert = "INSERT INTO notes VALUES (REPEAT('x', 1000000));";
            database.execute(insert + "FLUSH BINARY LOGS;" + insert + "FLUSH BINARY LOGS;" + insert);

            await().untilAsserted(() -> assertThat(monitor.read().backlog())
                    .hasValueSatisfying(backlog -> assertThat(backlog.amount()).isBetween(3_000_000L, 3_003_000L)));
        }
    }
}
