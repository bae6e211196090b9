def outcome(function, *arguments, **options):
    """What a call gives, or the kind of error that it raises."""
    try:
        return function(*arguments, **options)
    except Exception as error:
        return type(error).__name__
