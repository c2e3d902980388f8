package dev.lockstep.postgres.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.spi.internal.source.DatabaseUrl;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * Where a database is and who logs in. It never holds a password, so it is safe to print.
 *
 * @param parameters those after the URL's question mark
 */
public record Address(String user, String host, int port, String database, Map<String, String> parameters) {
    private static final int DEFAULT_PORT = 5432;

    /**
     * @param ownParameters those that the caller takes, beside those of {@link Tls}
     */
    public static Address parse(String url, String... ownParameters) {
        List<String> allowed =
                Stream.concat(Stream.of(ownParameters), Tls.PARAMETERS.stream()).toList();
        DatabaseUrl parts = new DatabaseUrl.Form(
                        "PostgreSQL", List.of("postgres", "postgresql"), allowed, "PGPASSWORD or ~/.pgpass")
                .parse(url);
        String user = parts.user()
                .orElseGet(() -> requireNonNullElse(System.getenv("PGUSER"), System.getProperty("user.name")));
        Map<String, String> parameters = new HashMap<>(parts.parameters());
        parameters.putAll(Tls.settings(parameters, System.getenv()));
        return new Address(
                user,
                parts.host(),
                parts.port().orElse(DEFAULT_PORT),
                parts.database().orElse(user),
                Map.copyOf(parameters));
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://" + host + ":" + port + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** The driver's properties that every connection has. They may hold the password. */
    public Properties login() {
        Properties login = new Properties();
        login.setProperty("user", user);
        login.setProperty("tcpKeepAlive", "true");
        Tls.PARAMETERS.stream().filter(parameters::containsKey).forEach(name -> login.put(name, parameters.get(name)));
        // Without a password here, the driver looks in the pgpass file.
        String password = System.getenv("PGPASSWORD");
        if (password != null && !password.isEmpty()) {
            login.setProperty("password", password);
        }
        return login;
    }

    /** Without the parameters, so that a new certificate does not make it another database. */
    @Override
    public String toString() {
        return "postgres://" + user + "@" + host + ":" + port + "/" + database;
    }
}
