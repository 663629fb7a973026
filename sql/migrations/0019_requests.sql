-- Lets a subscription shape its requests, and prove who it is with OAuth or a client certificate.

alter table rowcast.subscribers
    -- [{topics?, method, path?, body?}]
    add column requests jsonb,
    add column delete_old_keys boolean not null default false,
    add column content_type text not null default 'application/json',
    -- {tokenUrl, clientId, clientSecret, scope, audience}
    add column oauth2 jsonb,
    -- {certificate, key}
    add column client_certificate jsonb,
    add column ca_certificate text;
