package dev.lockstep.mysql.source.internal.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.ConnectorUrl;
import dev.lockstep.spi.Credentials;
import dev.lockstep.spi.UrlForm;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Properties;
import java.util.zip.CRC32;

/**
 * Where a server is and who logs in. It holds no password.
 *
 * @param database that of the tables whose names have none
 * @param options asked for credentials at each connection
 */
public record MySqlAddress(
        String user, String host, int port, Optional<String> database, MySqlTls tls, ConnectorOptions options) {
    public static final UrlForm URL_FORM = UrlForm.of("MySQL", "mysql://user@host:port/database")
            .withAlias("mariadb")
            .withUser()
            .withHosts()
            .withParameters(MySqlTls.PARAMETERS)
            .withPasswordIn("MYSQL_PWD or ~/.my.cnf");

    private static final int DEFAULT_PORT = 3306;

    /** The address of a URL's first host, with no credentials from the program. */
    public static MySqlAddress parse(String url) {
        return allOf(URL_FORM.parse(url), ConnectorOptions.none()).get(0);
    }

    /** One for each host of a URL. */
    public static List<MySqlAddress> allOf(ConnectorUrl url, ConnectorOptions options) {
        if (url.rawPath().contains("/")) {
            throw URL_FORM.malformed();
        }
        String user = url.user().orElseGet(() -> System.getProperty("user.name"));
        MySqlTls tls = MySqlTls.of(url.parameters());
        return url.hosts().stream()
                .map(host ->
                        new MySqlAddress(user, host.name(), host.port().orElse(DEFAULT_PORT), url.path(), tls, options))
                .toList();
    }

    /** Stands for the host and the port in a position, which readers of a view may see. */
    public String hostDigest() {
        CRC32 sum = new CRC32();
        sum.update((host.toLowerCase(Locale.ROOT) + ":" + port).getBytes(UTF_8));
        return Long.toHexString(sum.getValue());
    }

    MySqlAddress with(MySqlTls.Mode mode) {
        return new MySqlAddress(
                user, host, port, database, new MySqlTls(mode, tls.authorities(), tls.trustsOfferedKey()), options);
    }

    /** Sets the user and the password for one connection, under names that start with {@code prefix}. */
    public void putLogin(Properties settings, String prefix) {
        Optional<Credentials> given;
        try {
            given = options.credentials();
        } catch (RuntimeException e) {
            // A store of secrets can be down too, so this counts as an outage. The exception is not kept as the cause,
            // since it may hold a secret.
            throw ErrorCode.SOURCE_UNAVAILABLE
                    .error("the supplier of credentials threw " + e.getClass().getName())
                    .with(Fact.SOURCE, this);
        }
        settings.setProperty(prefix + "user", given.flatMap(Credentials::user).orElse(user));
        settings.setProperty(
                prefix + "password", given.map(Credentials::password).orElseGet(PasswordLookup::find));
    }

    @Override
    public String toString() {
        return host + ":" + port + database.map(name -> "/" + name).orElse("");
    }
}
