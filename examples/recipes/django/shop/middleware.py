from django.db import connection, transaction


def rowcast_actor(get_response):
    """Credits a request's writes to its user. List it after AuthenticationMiddleware."""

    def middleware(request):
        if not request.user.is_authenticated:
            return get_response(request)
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute(
                    "select rowcast.set_actor(%s, %s)",
                    [f"user:{request.user.pk}", request.user.get_username()],
                )
            return get_response(request)

    return middleware
