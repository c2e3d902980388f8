package dev.lockstep.kafka.consumer.internal;

import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.spi.ConnectorOptions;
import dev.lockstep.spi.Credentials;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.ietf.jgss.GSSException;
import org.jspecify.annotations.Nullable;

/**
 * Logs a Kafka client in by SASL with credentials from code. It asks for them at each connection, so a password may rotate,
 * and none is ever written into a property.
 */
public final class KafkaLogin implements AuthenticateCallbackHandler {
    /** Kafka makes the handler by reflection, so the options reach it as the value of this client property. */
    private static final String OPTIONS = "lockstep.login.options";

    private static final System.Logger LOG = System.getLogger(KafkaLogin.class.getName());

    private @Nullable ConnectorOptions options;

    /** Adds the options' credentials, if any, to a client's properties. The login is PLAIN over TLS unless those say otherwise. */
    public static void addTo(Map<String, Object> client, ConnectorOptions options) {
        if (!options.hasCredentials()) {
            return;
        }
        String protocol = setting(client, "security.protocol", "SASL_SSL").toUpperCase(Locale.ROOT);
        String mechanism = setting(client, "sasl.mechanism", "PLAIN");
        if (!protocol.startsWith("SASL_")
                || !(mechanism.equals("PLAIN") || mechanism.startsWith("SCRAM-"))
                || client.containsKey("sasl.jaas.config")
                || client.containsKey("sasl.client.callback.handler.class")) {
            throw ErrorCode.BAD_ARGUMENT.error(
                    "credentials for Kafka need security.protocol SASL_SSL or SASL_PLAINTEXT,"
                            + " sasl.mechanism PLAIN or SCRAM, and no other login among the client's properties");
        }
        Class<?> module = mechanism.equals("PLAIN") ? PlainLoginModule.class : ScramLoginModule.class;
        client.put("sasl.jaas.config", module.getName() + " required;");
        client.put("sasl.client.callback.handler.class", KafkaLogin.class);
        client.put(OPTIONS, options);
    }

    private static String setting(Map<String, Object> client, String name, String otherwise) {
        return client.computeIfAbsent(name, unused -> otherwise).toString().strip();
    }

    @Override
    public void configure(Map<String, ?> client, String mechanism, List<AppConfigurationEntry> entries) {
        options = (ConnectorOptions) client.get(OPTIONS);
    }

    @Override
    public void handle(Callback[] callbacks) throws IOException, UnsupportedCallbackException {
        Credentials login = null;
        for (Callback callback : callbacks) {
            if (!(callback instanceof NameCallback || callback instanceof PasswordCallback)) {
                throw new UnsupportedCallbackException(callback);
            }
            login = login == null ? ask() : login;
            if (callback instanceof NameCallback name) {
                name.setName(login.user().orElseThrow(() -> new IOException("the credentials for Kafka name no user")));
            } else {
                ((PasswordCallback) callback).setPassword(login.password().toCharArray());
            }
        }
    }

    /** A store of secrets can be down too, so a supplier that throws counts as an outage, and the client connects again. */
    private Credentials ask() throws IOException {
        try {
            return Objects.requireNonNull(options).credentials().orElseThrow();
        } catch (RuntimeException e) {
            // The exception is neither logged nor kept as the cause, since it may hold a secret.
            String problem = "the supplier of the credentials for Kafka threw "
                    + e.getClass().getName();
            LOG.log(System.Logger.Level.WARNING, problem);
            // Kafka takes a failure within a SCRAM exchange as final, unless its cause is this code for "no credentials
            // now".
            throw new IOException(problem, new GSSException(GSSException.NO_CRED));
        }
    }

    @Override
    public void close() {}
}
