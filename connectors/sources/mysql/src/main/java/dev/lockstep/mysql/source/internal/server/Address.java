package dev.lockstep.mysql.source.internal.server;

import dev.lockstep.spi.internal.source.DatabaseUrl;
import java.util.List;
import java.util.Optional;

/** Where a server is. Its database is that of the names without one. */
public record Address(String user, String host, int port, Optional<String> database, Tls tls) {
    private static final int DEFAULT_PORT = 3306;
    private static final DatabaseUrl.Form FORM =
            new DatabaseUrl.Form("MySQL", List.of("mysql", "mariadb"), Tls.PARAMETERS, "MYSQL_PWD or ~/.my.cnf");

    public static Address parse(String url) {
        DatabaseUrl parts = FORM.parse(url);
        return new Address(
                parts.user().orElseGet(() -> System.getProperty("user.name")),
                parts.host(),
                parts.port().orElse(DEFAULT_PORT),
                parts.database(),
                Tls.of(parts.parameters()));
    }

    Address with(Tls.Mode mode) {
        return new Address(user, host, port, database, new Tls(mode, tls.authorities(), tls.trustsOfferedKey()));
    }

    @Override
    public String toString() {
        return host + ":" + port + database.map(name -> "/" + name).orElse("");
    }
}
