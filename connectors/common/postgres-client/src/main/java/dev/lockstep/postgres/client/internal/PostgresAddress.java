package dev.lockstep.postgres.client.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.UrlForm;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/**
 * Where a database is and who logs in. It holds no password, so it is safe to print.
 *
 * @param parameters those after the URL's question mark
 * @param options asked for credentials at each connection. Without any, PGPASSWORD or the pgpass file gives the password.
 */
public record PostgresAddress(
        String user, String host, int port, String database, Map<String, String> parameters, ConnectorOptions options) {
    private static final int DEFAULT_PORT = 5432;

    /** @param ownParameters those that the caller takes, beside those of {@link PostgresTls} */
    public static UrlForm form(String... ownParameters) {
        return UrlForm.of("PostgreSQL", "postgres://user@host:port/database")
                .withAlias("postgresql")
                .withUser()
                .withHost()
                .withParameters(Stream.concat(Stream.of(ownParameters), PostgresTls.PARAMETERS.stream())
                        .toList())
                .withPasswordIn("PGPASSWORD or ~/.pgpass");
    }

    /** The address of a URL, with no credentials from the program. */
    public static PostgresAddress parse(String url, String... ownParameters) {
        return of(form(ownParameters).parse(url), ConnectorOptions.none());
    }

    /** @param url of a {@link #form} */
    public static PostgresAddress of(ConnectorUrl url, ConnectorOptions options) {
        if (url.rawPath().contains("/")) {
            throw form().malformed();
        }
        String user = url.user()
                .orElseGet(() -> requireNonNullElse(System.getenv("PGUSER"), System.getProperty("user.name")));
        Map<String, String> parameters = new HashMap<>(url.parameters());
        parameters.putAll(PostgresTls.settings(parameters, System.getenv()));
        ConnectorUrl.Host host = url.hosts().get(0);
        return new PostgresAddress(
                user,
                host.name(),
                host.port().orElse(DEFAULT_PORT),
                url.path().orElse(user),
                Map.copyOf(parameters),
                options);
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://" + host + ":" + port + "/" + URLEncoder.encode(database, UTF_8);
    }

    /** The driver's properties for one connection. They may hold the password. */
    public Properties login() {
        Optional<Credentials> given = options.credentials();
        Properties login = new Properties();
        login.setProperty("user", given.flatMap(Credentials::user).orElse(user));
        login.setProperty("tcpKeepAlive", "true");
        PostgresTls.PARAMETERS.stream()
                .filter(parameters::containsKey)
                .forEach(name -> login.put(name, parameters.get(name)));
        // Without a password here, the driver looks in the pgpass file.
        given.map(Credentials::password)
                .or(() -> Optional.ofNullable(System.getenv("PGPASSWORD")).filter(password -> !password.isEmpty()))
                .ifPresent(password -> login.setProperty("password", password));
        return login;
    }

    /** Without the parameters, so that a new certificate does not make it another database. */
    @Override
    public String toString() {
        return "postgres://" + user + "@" + host + ":" + port + "/" + database;
    }
}
