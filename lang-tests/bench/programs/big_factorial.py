def factorial(n):
    product = 1
    for i in range(2, n + 1):
        product *= i
    return product


print(factorial(80000) % 1000000007)
